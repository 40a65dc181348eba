from collections.abc import Iterable, Iterator
from typing import Annotated

import msgspec
import typer

from pitdb.cli.building import build_and_report
from pitdb.cli.console import FAILURE, PARTLY_FAILED, complain
from pitdb.cli.crawling import crawl_with_progress, print_undone, require_initialised
from pitdb.cli.options import AllowShrinkOption, HomeOption, NoPromoteOption, ProvidersOption, WatchlistOption
from pitdb.cli.watchlists import symbols_in
from pitdb.crawl.crawler import Crawler
from pitdb.crawl.report import some_of
from pitdb.crawl.scoping import watchlist_of
from pitdb.engine.workspace import Workspace
from pitdb.errors import UsageError
from pitdb.ingest.cache import Failure
from pitdb.store.home import Home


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
    added = [each for each in symbols_in(symbols or (), watchlist) if each not in watchlist_of(database.settings)]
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
        build_and_report(database, promote=not no_promote, allow_shrink=allow_shrink)
    finally:
        print_undone(report.undone)

    faults = list(_not_loaded(set(Workspace(database).parsed.failures) - unreadable_before))
    faults += _drop_strangers(database, added)
    for fault in faults:
        complain(fault)
    if faults or report.failures:
        raise typer.Exit(PARTLY_FAILED)


def _save_watchlist(home: Home, symbols: Iterable[str]) -> None:
    home.save_settings(msgspec.structs.replace(home.settings, watchlist=tuple(symbols)))


def _not_loaded(failures: Iterable[Failure]) -> Iterator[str]:
    yield from sorted(f"Not loaded: {each.source} {each.name}: {each.cause}" for each in failures)


def _drop_strangers(home: Home, added: list[str]) -> Iterator[str]:
    """A slip of the finger must not stay on the watchlist and fail every later run."""
    with Crawler(home) as crawler:
        strangers = crawler.known().strangers_among(added)
    if strangers:
        _save_watchlist(home, (each for each in home.settings.watchlist if each not in strangers))
        yield f"No source knows {some_of(strangers)}, so the watchlist does not keep it."
