from collections.abc import Iterable, Iterator
from typing import Annotated

import msgspec
import typer

from pitdb.cli.building import build_and_report
from pitdb.cli.console import FAILURE, PARTLY_FAILED, complain
from pitdb.cli.crawling import crawl_with_progress, print_undone, require_initialised
from pitdb.cli.options import AllowShrinkOption, HomeOption, NoPromoteOption, ProvidersOption, WatchlistOption
from pitdb.cli.watchlists import symbols_in
from pitdb.crawl.access import accesses
from pitdb.crawl.crawler import Crawler
from pitdb.crawl.prospects import most_useful_key
from pitdb.crawl.scoping import watchlist_of
from pitdb.engine.workspace import Workspace
from pitdb.errors import UsageError
from pitdb.progress import some_of
from pitdb.store.home import Home
from pitdb.tables.prices import PRICES


def command(
    symbols: Annotated[list[str] | None, typer.Argument(help="Symbols to add to the watchlist.")] = None,
    watchlist: WatchlistOption = None,
    providers: ProvidersOption = None,
    again: Annotated[bool, typer.Option("--again", help="Refetch all that can change, whole, due or not.")] = False,
    no_promote: NoPromoteOption = False,
    allow_shrink: AllowShrinkOption = False,
    home: HomeOption = None,
) -> None:
    """Fetch what is due, build what changed, and promote.

    Example: pitdb update AAPL MSFT
    """
    database = Home(home)
    require_initialised(database)
    added = [symbol for symbol in symbols_in(symbols or (), watchlist) if symbol not in watchlist_of(database.settings)]
    if added:
        _save_watchlist(database, [*database.settings.watchlist, *added])
    if not database.settings.watchlist and database.settings.universe == "watchlist":
        raise UsageError("The watchlist is empty. Name some symbols: `pitdb update AAPL MSFT`.")

    unreadable_before = set(Workspace(database).parsed.failures)
    report = crawl_with_progress(database, providers or (), again=again)
    if not report.is_worth_promoting:
        print_undone(report.undone)
        complain("No provider gave what was asked of it, so nothing was promoted. What did land is kept.")
        raise typer.Exit(FAILURE)
    try:
        build_and_report(database, promote=not no_promote, allow_shrink=allow_shrink, says_what_came=True)
    finally:
        print_undone(report.undone)

    _warn_if_there_are_no_prices(database)
    unreadable = set(Workspace(database).parsed.failures) - unreadable_before
    faults = sorted(f"Not loaded: {file.source} {file.name}: {file.cause}" for file in unreadable)
    faults += _drop_unknown_symbols(database, added)
    for fault in faults:
        complain(fault)
    if faults or report.failures:
        raise typer.Exit(PARTLY_FAILED)


def _warn_if_there_are_no_prices(home: Home) -> None:
    if not any(part.rows for part in Workspace(home).dev.parts(PRICES)):
        complain(f"There are no prices, so the factor panel is empty. {most_useful_key(accesses(home.settings)) or ''}")


def _save_watchlist(home: Home, symbols: Iterable[str]) -> None:
    home.save_settings(msgspec.structs.replace(home.settings, watchlist=tuple(symbols)))


def _drop_unknown_symbols(home: Home, added: list[str]) -> Iterator[str]:
    """Takes typos off the watchlist, where they would fail every later run, and says so."""
    with Crawler(home) as crawler:
        unknown = crawler.known().strangers_among(added)
    if unknown:
        _save_watchlist(home, (symbol for symbol in home.settings.watchlist if symbol not in unknown))
        yield f"No source knows {some_of(unknown)}, so the watchlist does not keep it."
