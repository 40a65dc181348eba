"""What identity reasons with. Days are counted from 1970, because plain integers keep the passes fast.

A sighting is evidence that a symbol (ticker) was in use. A tenure is the sightings of one holder of a symbol. A
security is the tenures of one holder across its symbols.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pitdb.identity.rules import Reason
from pitdb.identity.thresholds import (
    DATED_LISTS,
    DELISTINGS,
    FIRM_RANK,
    FOREVER,
    IN_USE_RANK,
    PAUSE_DAYS,
    SIGHTING_LAG_DAYS,
    SLACK_DAYS,
)

UNSAID_KIND_RANK = 9


class Sighting(NamedTuple):
    symbol: str
    first: int
    last: int
    evidence: str
    rank: int
    cik: int | None = None
    mark: str | None = None
    """Unique to one security: a CUSIP, a source's own id such as a PERMNO, or one side of a symbol change."""
    name: str | None = None
    name_key: str = ""
    exchange: str | None = None
    listed_on: int | None = None
    kind: str = "common"
    kind_rank: int = UNSAID_KIND_RANK
    lead: float | None = None
    """How often the SEC put this symbol first among its issuer's."""
    led_at_first: bool = False
    is_adr: bool = False

    @property
    def is_listing(self) -> bool:
        """Whether it proves that the security was on an exchange on those days."""
        return self.rank <= FIRM_RANK and self.exchange not in (None, "OTC")


class Joined(NamedTuple):
    """Days that a rule gave to a tenure: of another `holder` of its symbol, another `symbol`, or a price `history`."""

    kind: str
    reason: Reason
    first: int
    last: int
    other_symbol: str | None = None


@dataclass(eq=False, slots=True)
class Tenure:
    symbol: str
    sightings: list[Sighting] = field(default_factory=list)
    reasons: list[Reason] = field(default_factory=list)
    """Why each sighting is here."""
    links: list[Joined] = field(default_factory=list)
    ciks: set[int] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)
    name_keys: set[str] = field(default_factory=set)
    first: int = FOREVER
    last: int = -FOREVER
    """The last day on which it is known to have been in use."""
    last_firm: int = -FOREVER
    delisted_on: int | None = None
    last_price: int = -FOREVER

    def add(self, sightings: Iterable[Sighting], reasons: Iterable[Reason]) -> "Tenure":
        self.reasons += reasons
        for sighting in sightings:
            self.sightings.append(sighting)
            self.first = min(self.first, sighting.first)
            self.last = max(self.last, sighting.last if sighting.rank <= IN_USE_RANK else self.first)
            if sighting.rank <= FIRM_RANK:
                self.last_firm = max(self.last_firm, sighting.last)
            if sighting.cik:
                self.ciks.add(sighting.cik)
            if sighting.mark:
                self.marks.add(sighting.mark)
            if sighting.name_key:
                self.name_keys.add(sighting.name_key)
            if sighting.evidence in DELISTINGS:
                self.delisted_on = max(sighting.last, self.delisted_on or sighting.last)
        return self

    @property
    def firm_sightings(self) -> list[Sighting]:
        return [sighting for sighting in self.sightings if sighting.rank <= FIRM_RANK]

    @property
    def has_own_id(self) -> bool:
        return any(sighting.evidence == "own_id" for sighting in self.sightings)

    @property
    def listed_on(self) -> int:
        """The first day on which any source has its security."""
        return min(sighting.listed_on or sighting.first for sighting in self.sightings)

    @property
    def rank(self) -> int:
        return min(sighting.rank for sighting in self.sightings)

    @property
    def kind(self) -> str:
        return _kind(self.sightings)

    @property
    def ended_on(self) -> int | None:
        """The day of a delisting that nothing firm outlived."""
        return self.delisted_on if self.delisted_on and self.last_firm <= self.delisted_on + SLACK_DAYS else None


class Prices(NamedTuple):
    first: int
    last: int
    fetched_on: int


class Ending(NamedTuple):
    day: int | None
    """None where it is only known to be gone by `known_on`."""
    known_on: int
    evidence: str
    reason: str = "unknown"
    reason_known_on: int = -FOREVER
    is_performance: bool | None = None
    ret: float | None = None


@dataclass(eq=False, slots=True)
class Security:
    tenures: list[Tenure]
    """The earliest first."""
    id: int = 0
    prices: Prices | None = None
    ending: Ending | None = None
    corrected_kinds: list[tuple[int, str]] = field(default_factory=list)
    """Each from its day on."""

    @property
    def sightings(self) -> Iterator[Sighting]:
        return (sighting for tenure in self.tenures for sighting in tenure.sightings)

    @property
    def kind(self) -> str:
        return _kind(self.sightings)

    @property
    def first_trade(self) -> int | None:
        days = [
            sighting.first
            for sighting in self.sightings
            if sighting.is_listing or sighting.evidence in ("own_id", "daily_bar")
        ]
        for sighting in self.sightings:
            if sighting.evidence in ("vendor_listing", "vendor_delisting", *DATED_LISTS):
                days.append(sighting.listed_on or sighting.first)
        return min([*days, self.prices.first] if self.prices else days, default=None)

    def add_prices(self, prices: Prices) -> None:
        old = self.prices or prices
        fetched_on = max(old.fetched_on, prices.fetched_on)
        self.prices = Prices(min(old.first, prices.first), max(old.last, prices.last), fetched_on)

    def after(self, tenure: Tenure) -> Tenure | None:
        """The tenure that took over from this one, if the security gave its symbol up."""
        return next((other for other in self.tenures if other is not tenure and outlasts(other, tenure)), None)


class Conflict(NamedTuple):
    symbol: str
    first: int
    last: int
    problem: str
    between: tuple[Tenure, ...]


def outlasts(later: Tenure, earlier: Tenure) -> bool:
    """Whether `later` took over from `earlier`. They may overlap, as lists are slow to drop the old symbol."""
    if later.first > earlier.last:
        is_stale = later.rank > IN_USE_RANK and later.sightings[0].evidence == "stale_ticker_file"
        return not is_stale or earlier.rank > IN_USE_RANK
    is_handover = later.first > earlier.last_firm > earlier.last - SIGHTING_LAG_DAYS
    return is_handover or later.last > earlier.last + PAUSE_DAYS


def _kind(sightings: Iterable[Sighting]) -> str:
    return min(((seen.kind_rank, seen.first, seen.kind) for seen in sightings), default=(0, 0, "common"))[2]
