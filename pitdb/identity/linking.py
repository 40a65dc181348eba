"""Follows a security from one symbol to the next."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import product
from operator import attrgetter

from pitdb.identity.evidence_runs import CHANGED_FROM, CHANGED_TO
from pitdb.identity.model import Joined, Security, Tenure, outlasts
from pitdb.identity.names import are_same
from pitdb.identity.rules import Reason, rule
from pitdb.identity.thresholds import FIRM_RANK, IN_USE_RANK, PAUSE_DAYS, SIGHTING_LAG_DAYS

_RELISTING_DAYS = 2 * 365
_WHEN_ISSUED = re.compile(r"[A-Z]{4}V|.+\.WI")
_TRUNCATING_SOURCES = ("short_interest", "fails_to_deliver")

Pair = tuple[Tenure, Tenure]
Kinds = Mapping[Tenure, str]


def securities_of(tenures: list[Tenure]) -> list[Security]:
    marked = merged([Security([tenure]) for tenure in tenures], same_mark.apply(tenures), same_mark.reason)
    # Over the counter a preferred can look like a common stock, and only its CUSIP says what it was.
    kinds = {tenure: security.kind for tenure, security in holders_of(marked).items()}
    for linking in (issuer_took_a_new_symbol, name_took_a_new_symbol):
        marked = merged(marked, linking.apply(tenures, kinds), linking.reason)
    return marked


def merged(securities: list[Security], pairs: Iterable[Pair], reason: Reason) -> list[Security]:
    """Makes one security of those that hold the two tenures of a pair."""
    holders = holders_of(securities)
    for one, other in pairs:
        if (kept := holders[one]) is not (gone := holders[other]):
            other.links.append(Joined("symbol", reason, other.first, other.last, one.symbol))
            holders.update(dict.fromkeys(gone.tenures, kept))
            kept.tenures, gone.tenures = sorted(kept.tenures + gone.tenures, key=attrgetter("first", "symbol")), []
            if gone.prices:
                kept.add_prices(gone.prices)
    return [security for security in securities if security.tenures]


def holders_of(securities: Iterable[Security]) -> dict[Tenure, Security]:
    return {tenure: security for security in securities for tenure in security.tenures}


@rule("Both symbols have the same CUSIP or PERMNO, or a source lists the change from one to the other.")
def same_mark(tenures: list[Tenure]) -> Iterator[Pair]:
    bearers: dict[str, Tenure] = {}
    for tenure in tenures:
        for mark in sorted(tenure.marks):
            yield bearers.setdefault(mark.removeprefix(CHANGED_FROM).removeprefix(CHANGED_TO), tenure), tenure


@rule("The issuer gave up one symbol, and a new one appeared in the same role.")
def issuer_took_a_new_symbol(tenures: list[Tenure], kinds: Kinds) -> Iterator[Pair]:
    by_issuer = defaultdict(list)
    for tenure in tenures:
        for cik in sorted(tenure.ciks):
            by_issuer[cik].append(tenure)
    for of_issuer in by_issuer.values():
        if len(of_issuer) > 1:
            for role in _by_role(of_issuer, kinds).values():
                yield from _handovers(role)


def _by_role(tenures: list[Tenure], kinds: Kinds) -> dict[Hashable, list[Tenure]]:
    stocks = [tenure for tenure in tenures if kinds[tenure] in ("common", "fund")]
    roles: dict[Hashable, list[Tenure]] = defaultdict(list)
    for tenure in tenures:
        kind = kinds[tenure]
        if kind in ("common", "fund") and not any(_overshadows(stock, tenure) for stock in stocks):
            roles["main", tenure.symbol.partition(".")[2]].append(tenure)
        elif kind in ("warrant", "unit"):
            roles[kind].append(tenure)
        elif "." in tenure.symbol and kind != "right":
            roles[kind, tenure.symbol.partition(".")[2]].append(tenure)
    return roles


def _overshadows(main: Tenure, other: Tenure) -> bool:
    """Whether one was there throughout the other's life, and comes before it."""
    if main is other or main.first > other.first + PAUSE_DAYS or main.last < other.last:
        return False
    return _standing(main) > _standing(other)


def _standing(tenure: Tenure) -> tuple[float, int, int]:
    leads = [sighting.lead for sighting in tenure.sightings if sighting.lead is not None]
    return sum(leads) / max(1, len(leads)), -tenure.first, tenure.last


def _handovers(tenures: list[Tenure]) -> Iterator[Pair]:
    """Each tenure with its successor, only where one is plainly the next: a fund family starts and closes many."""
    for earlier in tenures:
        later = sorted((tenure for tenure in tenures if _follows(earlier, tenure)), key=attrgetter("first"))
        if len(later) == 1 or (later and later[1].first > later[0].first and outlasts(later[1], later[0])):
            rivals = (tenure for tenure in tenures if tenure is not earlier and _follows(tenure, later[0]))
            if all(outlasts(earlier, rival) for rival in rivals):
                yield earlier, later[0]


def _follows(earlier: Tenure, later: Tenure) -> bool:
    if later.first <= earlier.first or later.symbol == earlier.symbol or not outlasts(later, earlier):
        return False
    if later.rank > IN_USE_RANK and _WHEN_ISSUED.fullmatch(later.symbol):
        return False  # It traded beside the stock for a few days, and a list has kept it.
    if earlier.ended_on and later.first > earlier.ended_on + _RELISTING_DAYS:
        return False
    first_firm = min((sighting.first for sighting in later.firm_sightings), default=earlier.last_firm + 1)
    seen_to_pass = later.rank <= FIRM_RANK and 0 < first_firm - earlier.last_firm <= 2 * SIGHTING_LAG_DAYS
    overlap_is_short = earlier.last_firm < first_firm + PAUSE_DAYS and earlier.last <= later.first + SIGHTING_LAG_DAYS
    return seen_to_pass or overlap_is_short


@rule("A name that no third symbol has passed from one to the other, and one of them has no CIK.")
def name_took_a_new_symbol(tenures: list[Tenure], kinds: Kinds) -> Iterator[Pair]:
    bearers: dict[tuple[str, str, str], dict[Tenure, bool]] = defaultdict(dict)
    for tenure in tenures:
        kind = kinds[tenure]
        if kind in ("common", "fund"):
            for sighting in tenure.sightings:
                if sighting.name_key:
                    in_full = bearers[kind, sighting.name_key, tenure.symbol.partition(".")[2]]
                    in_full[tenure] = in_full.get(tenure, False) or sighting.evidence not in _TRUNCATING_SOURCES
    for (_, name, _), in_full in bearers.items():
        if len(in_full) == 2 and (any(in_full.values()) or not _end_differently(name, in_full)):
            earlier, later = sorted(in_full, key=attrgetter("first"))
            is_unbroken = later.first - earlier.last <= PAUSE_DAYS
            is_whole = all(in_full.values()) and not earlier.ended_on and earlier.rank <= IN_USE_RANK
            if not (earlier.ciks and later.ciks) and (is_unbroken or is_whole) and _follows(earlier, later):
                yield earlier, later


def _end_differently(cut_name: str, tenures: Iterable[Tenure]) -> bool:
    """Whether the full names differ. The funds of one family can share the 30 letters that FINRA prints."""
    one, other = ({key for key in tenure.name_keys if key.startswith(cut_name)} - {cut_name} for tenure in tenures)
    return bool(one and other) and not any(are_same(*pair) for pair in product(one, other))
