import sys
from typing import Annotated, Literal

import msgspec
import typer

from pitdb.cli.options import HomeOption, WatchlistOption
from pitdb.cli.watchlists import symbols_in
from pitdb.clock.instants import as_day
from pitdb.crawl.access import Access, accesses
from pitdb.crawl.crawler import wall_clock
from pitdb.crawl.prospects import most_useful_key, prospects
from pitdb.crawl.scoping import default_since, watchlist_of
from pitdb.errors import UsageError
from pitdb.progress import some_of
from pitdb.sources.sec.documents.wanted import FIRST_INSIDER_FORM_DAY
from pitdb.store.home import SETTINGS_FILE, Home

Universe = Literal["watchlist", "market"]


def command(
    symbols: Annotated[list[str] | None, typer.Argument(help="Symbols to add to the watchlist.")] = None,
    watchlist: WatchlistOption = None,
    contact: Annotated[str | None, typer.Option(help="Your name and e-mail address, which the SEC requires.")] = None,
    universe: Annotated[Universe | None, typer.Option(help="What to keep current. Default: the watchlist.")] = None,
    since: Annotated[
        str | None, typer.Option(help="How far back files of a day, month or quarter go. Default: 90 days, or 1993.")
    ] = None,
    home: HomeOption = None,
) -> None:
    """Write the settings, and say what each key would unlock. Run it again to change one.

    Example: pitdb init --contact "Your Name you@example.com"
    """
    database = Home(home)
    old = database.settings
    if old.simulated:
        raise UsageError(f"{database.path} holds the simulated market. Use another --home for real data.")
    if contact is None and not old.sec_contact and sys.stdin.isatty():
        contact = typer.prompt("Your name and e-mail address, which the SEC requires", err=True)
    new = msgspec.structs.replace(
        old,
        sec_contact=old.sec_contact if contact is None else _checked(contact),
        watchlist=tuple(dict.fromkeys([*watchlist_of(old), *symbols_in(symbols or (), watchlist)])),
        universe=universe or old.universe,
    )
    kept = old.since if new.universe == old.universe else None
    first_day = as_day(since) if since else kept or default_since(new, as_day(wall_clock()))
    providers = accesses(new)
    database.save_settings(msgspec.structs.replace(new, since=first_day))

    print(f"Wrote {database.path / SETTINGS_FILE}.\n")
    for access in providers.values():
        print(f"{access.provider.title}\n" + "\n".join(f"  {line}" for line in _offer(access)))
    print("\nWith the keys that are set, an update gets:")
    for subject, source in prospects(providers):
        print(f"  {subject}: {source}.")
    if first_day > FIRST_INSIDER_FORM_DAY:
        print(f"  Insider trades and short selling begin on {first_day}; --since {FIRST_INSIDER_FORM_DAY} gets all.")
    if advice := most_useful_key(providers):
        print(advice)
    step = "pitdb update" if new.watchlist or new.universe == "market" else "pitdb update AAPL MSFT"
    print("\nNext:", step if new.sec_contact else 'pitdb init --contact "Your Name you@example.com"')


def _checked(contact: str) -> str:
    if "@" not in contact or not contact.isprintable():
        raise UsageError('The contact needs an e-mail address, on one line: "Your Name you@example.com".')
    return contact.strip()


def _offer(access: Access) -> list[str]:
    """The kinds of data that are ready, and those that wait for something."""
    kinds: dict[str, dict[str, None]] = {}
    for endpoint in sorted(access.endpoints, key=lambda endpoint: endpoint.crawl.priority if endpoint.crawl else 0):
        obstacle = access.obstacle(endpoint)
        kinds.setdefault(obstacle[1] if obstacle else "ready", {})[endpoint.name.replace("_", " ")] = None
    lines = [f"{state}: {some_of(list(names), most=8)}" for state, names in kinds.items()]
    return [*lines, f"terms: {access.provider.terms} You decide."] if access.provider.terms else lines
