"""Follows a security from one symbol to the next."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import product
from operator import attrgetter

from pitdb.identity.model import FIRM, LAG, LASTING, UNBROKEN, Security, Tenure, outlasts
from pitdb.identity.names import are_same
from pitdb.identity.sightings import CHANGED_FROM, CHANGED_TO

_RELISTING = 2 * 365
_CUT_SHORT = ("short_interest", "fails_to_deliver")

Pair = tuple[Tenure, Tenure]
Kinds = Mapping[Tenure, str]


def securities_of(tenures: list[Tenure]) -> list[Security]:
    marked = merged([Security([each]) for each in tenures], _by_mark(tenures))
    # Over the counter a preferred can look like a common stock, and only its CUSIP says what it was.
    kinds = {tenure: security.kind for tenure, security in holders_of(marked).items()}
    return merged(marked, [*_by_issuer(tenures, kinds), *_by_name(tenures, kinds)])


def merged(securities: list[Security], pairs: Iterable[Pair]) -> list[Security]:
    """Makes one security of those that hold the two tenures of a pair."""
    holders = holders_of(securities)
    for one, other in pairs:
        if (kept := holders[one]) is not (gone := holders[other]):
            holders.update(dict.fromkeys(gone.tenures, kept))
            kept.tenures, gone.tenures = sorted(kept.tenures + gone.tenures, key=attrgetter("first", "symbol")), []
            if gone.prices:
                kept.add_prices(gone.prices)
    return [each for each in securities if each.tenures]


def holders_of(securities: Iterable[Security]) -> dict[Tenure, Security]:
    return {tenure: security for security in securities for tenure in security.tenures}


def _by_mark(tenures: list[Tenure]) -> Iterator[Pair]:
    bearers: dict[str, Tenure] = {}
    for tenure in tenures:
        for mark in sorted(tenure.marks):
            yield bearers.setdefault(mark.removeprefix(CHANGED_FROM).removeprefix(CHANGED_TO), tenure), tenure


def _by_issuer(tenures: list[Tenure], kinds: Kinds) -> Iterator[Pair]:
    """An issuer gives up one symbol, and a new one appears in the same role."""
    by_issuer = defaultdict(list)
    for tenure in tenures:
        for cik in sorted(tenure.ciks):
            by_issuer[cik].append(tenure)
    for its in by_issuer.values():
        if len(its) > 1:
            for role in _by_role(its, kinds).values():
                yield from _handovers(role)


def _by_role(tenures: list[Tenure], kinds: Kinds) -> dict[Hashable, list[Tenure]]:
    stocks = [each for each in tenures if kinds[each] in ("common", "fund")]
    roles: dict[Hashable, list[Tenure]] = defaultdict(list)
    for tenure in tenures:
        kind = kinds[tenure]
        if kind in ("common", "fund") and not any(_overshadows(each, tenure) for each in stocks):
            roles["main", tenure.symbol.partition(".")[2]].append(tenure)
        elif kind in ("warrant", "unit"):
            roles[kind].append(tenure)
        elif "." in tenure.symbol and kind != "right":
            roles[kind, tenure.symbol.partition(".")[2]].append(tenure)
    return roles


def _overshadows(main: Tenure, other: Tenure) -> bool:
    """Whether one was there throughout the other's life, and comes before it."""
    if main is other or main.first > other.first + UNBROKEN or main.last < other.last:
        return False
    return _standing(main) > _standing(other)


def _standing(tenure: Tenure) -> tuple[float, int, int]:
    leads = [each.lead for each in tenure.sightings if each.lead is not None]
    return sum(leads) / max(1, len(leads)), -tenure.first, tenure.last


def _handovers(tenures: list[Tenure]) -> Iterator[Pair]:
    """Only where one successor is plainly the next: a fund family starts and closes many."""
    for earlier in tenures:
        later = sorted((each for each in tenures if _follows(earlier, each)), key=attrgetter("first"))
        if len(later) == 1 or (later and later[1].first > later[0].first and outlasts(later[1], later[0])):
            rivals = (each for each in tenures if each is not earlier and _follows(each, later[0]))
            if all(outlasts(earlier, each) for each in rivals):
                yield earlier, later[0]


def _follows(earlier: Tenure, later: Tenure) -> bool:
    if later.first <= earlier.first or later.symbol == earlier.symbol or not outlasts(later, earlier):
        return False
    if earlier.ended_on and later.first > earlier.ended_on + _RELISTING:
        return False
    first_firm = min((each.first for each in later.sightings if each.rank <= FIRM), default=earlier.last_firm + 1)
    seen_to_pass = later.rank <= FIRM and 0 < first_firm - earlier.last_firm <= 2 * LAG
    return seen_to_pass or (earlier.last_firm < first_firm + UNBROKEN and earlier.last <= later.first + LAG)


def _by_name(tenures: list[Tenure], kinds: Kinds) -> Iterator[Pair]:
    """For evidence without a CIK: a name that passes from one symbol to another, and that no third one has."""
    bearers: dict[tuple[str, str, str], dict[Tenure, bool]] = defaultdict(dict)
    for tenure in tenures:
        kind = kinds[tenure]
        if kind in ("common", "fund"):
            for each in tenure.sightings:
                if each.name_key:
                    in_full = bearers[kind, each.name_key, tenure.symbol.partition(".")[2]]
                    in_full[tenure] = in_full.get(tenure, False) or each.evidence not in _CUT_SHORT
    for (_, name, _), in_full in bearers.items():
        if len(in_full) == 2 and (any(in_full.values()) or not _end_differently(name, in_full)):
            earlier, later = sorted(in_full, key=attrgetter("first"))
            is_unbroken = later.first - earlier.last <= UNBROKEN
            is_whole = all(in_full.values()) and not earlier.ended_on and earlier.rank <= LASTING
            if not (earlier.ciks and later.ciks) and (is_unbroken or is_whole) and _follows(earlier, later):
                yield earlier, later


def _end_differently(cut_name: str, tenures: Iterable[Tenure]) -> bool:
    """The funds of one family can share all of a name that fits in FINRA's 30 letters."""
    one, other = ({key for key in each.name_keys if key.startswith(cut_name)} - {cut_name} for each in tenures)
    return bool(one and other) and not any(are_same(*pair) for pair in product(one, other))
