"""Sorts each symbol's sightings by who held it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby, product
from operator import attrgetter

from pitdb.identity.model import FIRM, FOR_GOOD, LAG, LASTING, RANKED, SLACK, UNBROKEN, Sighting, Tenure
from pitdb.identity.names import are_alike, are_same
from pitdb.identity.sightings import CHANGED_FROM

# Ticker files can be over a year apart, so a new holding company may be seen that long after the old one.
_SUCCESSION = 2 * 365

Uses = Mapping[int | str, list[Sighting]]
"""Where else each CIK and mark was seen."""


def tenures_of(sightings: list[Sighting], former_names: Mapping[int, set[str]]) -> dict[str, list[Tenure]]:
    """Each symbol's tenures, the earliest first."""
    uses: dict[int | str, list[Sighting]] = defaultdict(list)
    names = defaultdict(set, {cik: set(keys) for cik, keys in former_names.items()})
    for each in sightings:
        if each.cik and each.name_key:
            names[each.cik].add(each.name_key)
        if each.rank <= LASTING and each.kind == "common" and (who := each.cik or each.mark):
            uses[who].append(each)
    return {
        symbol: _joined(_sorted_by_holder(list(its), names), uses)
        for symbol, its in groupby(sightings, attrgetter("symbol"))
    }


def _sorted_by_holder(sightings: list[Sighting], former_names: Mapping[int, set[str]]) -> list[Tenure]:
    tenures: list[Tenure] = []
    for each in sorted(sightings, key=_turn):
        if (tenure := _holder(each, tenures)) is None:
            tenures.append(tenure := Tenure(each.symbol))
        tenure.add([each])
        if each.cik:
            tenure.name_keys.update(former_names.get(each.cik, ()))
    return sorted(tenures, key=attrgetter("first"))


def _turn(sighting: Sighting) -> int:
    """What says most about its holder goes first, so that the rest finds a tenure to join."""
    if sighting.evidence in ("vendor_listing", "stale_ticker_file", "symbol_change"):
        return 3 + sighting.rank
    return 0 if sighting.cik else 1 if sighting.evidence == "vendor_delisting" else 2


def _holder(sighting: Sighting, tenures: list[Tenure]) -> Tenure | None:
    if sighting.cik:
        same = next((each for each in tenures if sighting.cik in each.ciks), None)
        return same or (_without_issuer(sighting, tenures) if sighting.rank > LASTING else None)
    if marked := [each for each in tenures if sighting.mark in each.marks]:
        return marked[0]
    if sighting.mark and sighting.mark.startswith(CHANGED_FROM):
        return _nearest(
            sighting, (each for each in tenures if each.first <= sighting.last and not _gone(each, sighting))
        )
    return _nearest(sighting, (each for each in tenures if _could_be(sighting, each)))


def _without_issuer(sighting: Sighting, tenures: list[Tenure]) -> Tenure | None:
    """A stale list lends its CIK only to a symbol's sole holder, which must be older than the list."""
    if len(tenures) == 1 and not tenures[0].ciks and tenures[0].first <= sighting.first and tenures[0].kind != "fund":
        return tenures[0]
    return None


def _could_be(sighting: Sighting, tenure: Tenure) -> bool:
    if sighting.evidence == "vendor_delisting" and tenure.first > sighting.last + _SUCCESSION:
        return False
    if sighting.evidence == "own_id" and _own_ids(tenure):
        return False
    if (sighting.listed_on or -FOR_GOOD) > tenure.last + LAG and tenure.ended_on:
        return False
    if sighting.evidence == "vendor_listing" and not sighting.name_key:
        return True
    return sighting.name_key in tenure.name_keys or any(are_alike(sighting.name_key, key) for key in tenure.name_keys)


def _gone(tenure: Tenure, sighting: Sighting) -> bool:
    return (tenure.ended_on or FOR_GOOD) < sighting.first - UNBROKEN


def _nearest(sighting: Sighting, tenures: Iterable[Tenure]) -> Tenure | None:
    def distance(tenure: Tenure) -> tuple[bool, int]:
        """The very name comes before one that is only alike. Then the days between, or the longest overlap."""
        first = tenure.first if tenure.ciks else min(each.listed_on or each.first for each in tenure.sightings)
        days = max(sighting.first, first) - min(sighting.last, tenure.last)
        return days > _SUCCESSION or not any(are_same(sighting.name_key, key) for key in tenure.name_keys), days

    found = list(tenures)
    return found[0] if len(found) == 1 else min(found, key=distance, default=None)


def _joined(tenures: list[Tenure], uses: Uses) -> list[Tenure]:
    """Makes one tenure of those that differ only by a new name, or by a new CIK for the same business."""
    kept: list[Tenure] = []
    for tenure in tenures:
        if earlier := next((each for each in reversed(kept) if _continues(each, tenure, uses)), None):
            earlier.add(tenure.sightings).name_keys.update(tenure.name_keys)
        else:
            kept.append(tenure)
    return kept


def _continues(earlier: Tenure, later: Tenure, uses: Uses) -> bool:
    alike = any(are_alike(key, other) for key in earlier.name_keys for other in later.name_keys)
    if _own_ids(earlier) and _own_ids(later):
        return False
    if earlier.ciks and later.ciks:
        return _is_succession(earlier, later) and not _changed_hands(earlier, later, alike, uses)
    if _trade_together(earlier, later):
        return True
    if earlier.ended_on and alike and not _exchanges(later) - {"OTC"}:
        return True  # The SEC names a dead company for years, and its shares may linger over the counter.
    if _changed_hands(earlier, later, alike, uses):
        return False
    if (pause := later.first - earlier.last) <= UNBROKEN:
        return alike or _is_renaming(earlier, later, pause)
    unnamed = not earlier.name_keys or not later.name_keys
    return (alike or unnamed or _listed_before(later, earlier)) and not _listed_after(later, earlier)


def _trade_together(one: Tenure, other: Tenure) -> bool:
    """Two sources saw the symbol trade on the same days, whatever they called it."""
    firm = [[each for each in tenure.sightings if each.rank <= FIRM] for tenure in (one, other)]
    return any(its.first <= theirs.last and theirs.first <= its.last for its, theirs in product(*firm))


def _changed_hands(earlier: Tenure, later: Tenure, alike: bool, uses: Uses) -> bool:
    pause = later.first - earlier.last
    if earlier.ended_on and later.first - earlier.ended_on > (UNBROKEN if alike else -LAG):
        return True
    came_from_elsewhere = (bool(earlier.ciks) or not alike) and _moved_in(later, uses)
    return pause > -LAG and (came_from_elsewhere or _moves_on(earlier, uses))


def _is_renaming(earlier: Tenure, later: Tenure, pause: int) -> bool:
    """The names differ, but the symbol never rested."""
    kinds = {each.kind if each.ciks or each.kind != "common" else None for each in (earlier, later)}
    if kinds == {"fund", "common"} or (later.ended_on and earlier.last_firm > later.ended_on + SLACK):
        return False
    return pause <= 0 or not _exchanges(later) or bool(_exchanges(earlier) & _exchanges(later))


def _is_succession(earlier: Tenure, later: Tenure) -> bool:
    """Disney in 2019 kept its name. Google did not, but its symbol passed to Alphabet without a pause in trading."""
    if later.last <= earlier.last or _is_shell(earlier) or RANKED["correction"] in (earlier.rank, later.rank):
        return False
    names = ({each.name_key for each in tenure.sightings if each.cik} for tenure in (earlier, later))
    if any(are_same(*pair) for pair in product(*names)):
        return -LAG <= later.first - earlier.last <= _SUCCESSION
    forms = (each.last for each in earlier.sightings if each.evidence == "ownership_form")
    return -LAG <= later.first - max([earlier.last_firm, *forms]) <= UNBROKEN and later.last > later.first


def _is_shell(tenure: Tenure) -> bool:
    """A sponsor gives its next blank-cheque company the same symbol, and nearly the same name."""
    return all("ACQUISITION" in key for key in tenure.name_keys) and bool(tenure.name_keys)


def _moves_on(tenure: Tenure, uses: Uses) -> bool:
    if any(each.last == tenure.last and (each.mark or "").startswith(CHANGED_FROM) for each in tenure.sightings):
        return True
    return any(each.first > tenure.first and each.last > tenure.last + UNBROKEN for each in _elsewhere(tenure, uses))


def _moved_in(tenure: Tenure, uses: Uses) -> bool:
    return any(each.first < tenure.first - UNBROKEN and each.last < tenure.last for each in _elsewhere(tenure, uses))


def _elsewhere(tenure: Tenure, uses: Uses) -> Iterable[Sighting]:
    """Under another symbol, but not one that it had all along, as with two classes."""
    holders: list[int | str] = [*tenure.ciks, *tenure.marks]
    others = [each for who in holders for each in uses.get(who, []) if each.symbol != tenure.symbol]
    alongside = {each.symbol for each in others if each.first < tenure.last - LAG and each.last > tenure.first + LAG}
    return (each for each in others if each.symbol not in alongside)


def _listed_before(later: Tenure, earlier: Tenure) -> bool:
    """One listing date on both sides of a new name."""
    return bool({each.listed_on for each in later.sightings} & {each.listed_on for each in earlier.sightings} - {None})


def _listed_after(later: Tenure, earlier: Tenure) -> bool:
    return min((each.listed_on for each in later.sightings if each.listed_on), default=-FOR_GOOD) > earlier.last


def _own_ids(tenure: Tenure) -> bool:
    return any(each.evidence == "own_id" for each in tenure.sightings)


def _exchanges(tenure: Tenure) -> set[str]:
    return {each.exchange for each in tenure.sightings if each.exchange}
