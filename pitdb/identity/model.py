"""What identity reasons with. Days are counted from 1970, because plain integers keep the passes fast.

A sighting is evidence that a symbol was in use. A tenure is the sightings of one holder of a symbol. A security is
the tenures of one holder across its symbols.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

RANKED = {
    "correction": 0,
    "own_id": 1,
    "symbol_change": 1,
    "directory": 2,
    "short_interest": 2,
    "fails_to_deliver": 2,
    "submissions": 3,
    "ticker_file": 3,
    "vendor_delisting": 4,
    "ownership_form": 5,
    "vendor_listing": 6,
    "stale_ticker_file": 7,
    "prices": 8,
}
"""The lower rank wins a day. Up to FIRM, evidence is true of its own day; beyond, it can outlive its subject."""
FIRM = 2
LASTING = 5
"""Evidence beyond this rank repeats dead symbols for years, so it never shows that one is still in use."""

FOR_GOOD = 1_000_000
UNBROKEN = 45
"""A pause this short is no break: short interest comes twice a month, and exchanges rest a symbol for longer."""
LAG = 120
"""How long the SEC's files and insiders go on using an old symbol."""
SLACK = 12
"""How far two sources may differ on a last day of trading. Form 25 takes effect after ten days."""


class Sighting(NamedTuple):
    symbol: str
    first: int
    last: int
    evidence: str
    rank: int
    cik: int | None = None
    mark: str | None = None
    """Something that one security alone has: a CUSIP, a source's own id, or one side of a symbol change."""
    name: str | None = None
    name_key: str = ""
    exchange: str | None = None
    listed_on: int | None = None
    kind: str = "common"
    kind_rank: int = 9
    lead: float | None = None
    """How often the SEC put this symbol first among its issuer's."""
    led_at_first: bool = False

    @property
    def is_listing(self) -> bool:
        """Whether it proves that the security was on an exchange on those days."""
        return self.rank <= FIRM and self.exchange not in (None, "OTC")


@dataclass(eq=False, slots=True)
class Tenure:
    symbol: str
    sightings: list[Sighting] = field(default_factory=list)
    ciks: set[int] = field(default_factory=set)
    marks: set[str] = field(default_factory=set)
    name_keys: set[str] = field(default_factory=set)
    first: int = FOR_GOOD
    last: int = -FOR_GOOD
    """The last day on which it is known to have been in use."""
    last_firm: int = -FOR_GOOD
    delisted_on: int | None = None
    last_price: int = -FOR_GOOD

    def add(self, sightings: Iterable[Sighting]) -> "Tenure":
        for each in sightings:
            self.sightings.append(each)
            self.first = min(self.first, each.first)
            self.last = max(self.last, each.last if each.rank <= LASTING else self.first)
            if each.rank <= FIRM:
                self.last_firm = max(self.last_firm, each.last)
            if each.cik:
                self.ciks.add(each.cik)
            if each.mark:
                self.marks.add(each.mark)
            if each.name_key:
                self.name_keys.add(each.name_key)
            if each.evidence == "vendor_delisting":
                self.delisted_on = max(each.last, self.delisted_on or each.last)
        return self

    @property
    def rank(self) -> int:
        return min(each.rank for each in self.sightings)

    @property
    def kind(self) -> str:
        return _kind(self.sightings)

    @property
    def ended_on(self) -> int | None:
        """The day of a delisting that nothing firm outlived."""
        return self.delisted_on if self.delisted_on and self.last_firm <= self.delisted_on + SLACK else None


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
    reason_known_on: int = -FOR_GOOD
    is_performance: bool | None = None
    ret: float | None = None


@dataclass(eq=False, slots=True)
class Security:
    tenures: list[Tenure]
    """The earliest first."""
    id: int = 0
    prices: Prices | None = None
    ending: Ending | None = None

    @property
    def sightings(self) -> Iterator[Sighting]:
        return (each for tenure in self.tenures for each in tenure.sightings)

    @property
    def kind(self) -> str:
        return _kind(self.sightings)

    @property
    def first_trade(self) -> int | None:
        days = [each.first for each in self.sightings if each.is_listing or each.evidence == "own_id"]
        for each in self.sightings:
            if each.evidence.startswith("vendor_"):
                days.append(each.listed_on or each.first)
        return min([*days, self.prices.first] if self.prices else days, default=None)

    def add_prices(self, prices: Prices) -> None:
        old = self.prices or prices
        self.prices = Prices(min(old.first, prices.first), max(old.last, prices.last), max(old[2], prices[2]))

    def after(self, tenure: Tenure) -> Tenure | None:
        """The tenure that took over from this one, if the security gave its symbol up."""
        return next((each for each in self.tenures if each is not tenure and outlasts(each, tenure)), None)


class Conflict(NamedTuple):
    symbol: str
    first: int
    last: int
    problem: str
    between: tuple[Tenure, ...]


def outlasts(later: Tenure, earlier: Tenure) -> bool:
    """Both symbols may be seen for a while, as lists are slow to drop the old one."""
    if later.first > earlier.last:
        return later.rank <= LASTING or earlier.rank > LASTING or later.sightings[0].evidence != "stale_ticker_file"
    return later.last > earlier.last + UNBROKEN or (later.first > earlier.last_firm > earlier.last - LAG)


def _kind(sightings: Iterable[Sighting]) -> str:
    return min(((each.kind_rank, each.first, each.kind) for each in sightings), default=(0, 0, "common"))[2]
