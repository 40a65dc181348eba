"""How an endpoint tells the crawler what to ask for."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from datetime import date, datetime, time, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

import polars as pl

from pitdb.clock.instants import NEW_YORK
from pitdb.sources.capture import Capture

Params = Mapping[str, str]
"""Fills the placeholders of an endpoint's URL. The rest go into its query."""
Follow = Callable[[Capture], Iterable[tuple[str, Params]]]

DAILY = timedelta(days=1)
WEEKLY = timedelta(days=7)
MONTHLY = timedelta(days=30)

DAY_TURNS_AT = time(18)
"""New York time. By then the vendors have the day's closing prices, so what was fetched earlier is a day old."""


def crawl_day(moment: datetime) -> date:
    """The last day whose closing prices were out by then."""
    return (moment.astimezone(ZoneInfo(NEW_YORK)) - timedelta(hours=DAY_TURNS_AT.hour)).date()


@dataclass(frozen=True)
class Scope:
    """What the user wants kept current, and what the database already knows."""

    today: date
    since: date
    """The earliest day for which files that come by the day, month or quarter are wanted."""
    whole_market: bool
    symbols: tuple[str, ...]
    ciks: tuple[int, ...]
    table: Callable[[str], pl.LazyFrame]
    """Every stored row of a table, by name; empty before the first build."""
    watchlist: tuple[str, ...] = ()
    """The same as `symbols`, unless those are the whole market's. `ciks` are always those of the watchlist."""
    answered_on: Callable[[str], Mapping[str, date]] = lambda endpoint: {}
    """For an endpoint's name, the crawl day on which each URL last got a reply, or was said not to exist."""
    is_after_the_close: bool = True
    is_paid: bool = False
    has_key: bool = False

    @property
    def crawl_day(self) -> date:
        return self.today if self.is_after_the_close else self.today - DAILY


def once(scope: Scope) -> Iterable[Params]:
    return [{}]


def each_symbol(scope: Scope) -> Iterable[Params]:
    """A request for each symbol, in pitdb's spelling. The provider's `spell` turns it into its own."""
    return ({"symbol": symbol} for symbol in scope.symbols)


def each_symbol_with(**params: str) -> Callable[[Scope], Iterable[Params]]:
    return lambda scope: ({"symbol": symbol, **params} for symbol in scope.symbols)


def each_watched_symbol(scope: Scope) -> Iterable[Params]:
    """For replies that are too bulky to fetch for the whole market."""
    return ({"symbol": symbol} for symbol in scope.watchlist)


def is_about_one_company(params: Params, today: date) -> bool:
    """Whether the request names a company, which a provider may well not know."""
    return not params.keys().isdisjoint(("symbol", "symbols", "ticker", "cik"))


def while_recent(last_day: Callable[[Params], date], days: int) -> Callable[[Params, date], bool]:
    """A `may_be_absent` for a file that is out, at the latest, that many days after the last day that it covers."""
    return lambda params, today: (today - last_day(params)).days <= days


class History(NamedTuple):
    """What an endpoint's files hold, and the first day that there are any for."""

    title: str
    first_day: date


@dataclass(frozen=True)
class Crawl:
    requests: Callable[[Scope], Iterable[Params]] | None
    """None for an endpoint that is only reached by another's `follow`."""
    _: KW_ONLY
    refresh: timedelta | None
    """How soon a reply is due again. None for a file that never changes."""
    settles_on: Callable[[Params], date] | None = None
    """A reply that landed after this day is final, whatever `refresh` says."""
    priority: int = 50
    """Lower goes first: identity 10, filings 20, prices and actions 30, earnings 40, extras 70."""
    paid: bool = False
    is_spare: bool = False
    """Other endpoints give the same, so it is asked only if the settings name it under `also`."""
    in_bulk: bool = False
    """A request gives many stocks, so even a free plan can cover the market."""
    cut_by_since: History | None = None
    row_cap: int | None = None
    """A reply with this many rows is incomplete."""
    follow: Follow | None = None
    """Further requests that a reply calls for, such as its next page: (endpoint name, parameters)."""
    window: tuple[str, str] | None = None
    """For a daily history, the parameters of its first and last day, such as ("from", "to"). Ask for all of it:
    the crawler walks back past its `row_cap`, and later asks only for the days since its last reply."""
    recent: Params | None = None
    """Parameters that give only the last few months, for when the crawler has the rest."""
    fallback: Params | None = None
    """Parameters that give what the free plan has, for when the request is refused. An empty one is left out."""
    all_or_none: bool = False
    """No reply enters the archive until every one that was asked for has landed, and could be parsed."""
    may_be_absent: Callable[[Params, date], bool] = is_about_one_company
    """Whether it is normal that the provider lacks this one. If not, that is a failure."""
    moves: bool = False
    """A file that is not at the endpoint's first URL is sought by the `index_page`, and then at its other URLs."""
    index_page: str | None = None
    is_quote: bool = False
    """The run fails unless every symbol on the watchlist gets a positive `close` from it."""
