"""Sorts each symbol's sightings by who held it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import groupby, product
from operator import attrgetter

from pitdb.identity.evidence_runs import CHANGED_FROM
from pitdb.identity.model import Sighting, Tenure
from pitdb.identity.names import are_alike, are_same
from pitdb.identity.thresholds import (
    EVIDENCE_RANKS,
    FOREVER,
    IN_USE_RANK,
    PAUSE_DAYS,
    SIGHTING_LAG_DAYS,
    SLACK_DAYS,
)

# Ticker files can be over a year apart, so a new holding company may be seen that long after the old one.
_SUCCESSION_DAYS = 2 * 365

Uses = Mapping[int | str, list[Sighting]]
"""Where else each CIK and mark was seen."""


def tenures_of(sightings: list[Sighting], former_names: Mapping[int, set[str]]) -> dict[str, list[Tenure]]:
    """Each symbol's tenures, the earliest first."""
    uses: dict[int | str, list[Sighting]] = defaultdict(list)
    names = defaultdict(set, {cik: set(keys) for cik, keys in former_names.items()})
    for sighting in sightings:
        if sighting.cik and sighting.name_key:
            names[sighting.cik].add(sighting.name_key)
        if sighting.rank <= IN_USE_RANK and sighting.kind == "common" and (who := sighting.cik or sighting.mark):
            uses[who].append(sighting)
    return {
        symbol: _joined(_sorted_by_holder(list(of_symbol), names), uses)
        for symbol, of_symbol in groupby(sightings, attrgetter("symbol"))
    }


def _sorted_by_holder(sightings: list[Sighting], former_names: Mapping[int, set[str]]) -> list[Tenure]:
    tenures: list[Tenure] = []
    for sighting in sorted(sightings, key=_precedence):
        if (tenure := _holder(sighting, tenures)) is None:
            tenures.append(tenure := Tenure(sighting.symbol))
        tenure.add([sighting])
        if sighting.cik:
            tenure.name_keys.update(former_names.get(sighting.cik, ()))
    return sorted(tenures, key=attrgetter("first"))


def _precedence(sighting: Sighting) -> int:
    """A sort key: what says most about its holder goes first, so that the rest finds a tenure to join."""
    if sighting.evidence in ("vendor_listing", "stale_ticker_file", "symbol_change"):
        return 3 + sighting.rank
    return 0 if sighting.cik else 1 if sighting.evidence == "vendor_delisting" else 2


def _holder(sighting: Sighting, tenures: list[Tenure]) -> Tenure | None:
    if sighting.cik:
        same = next((tenure for tenure in tenures if sighting.cik in tenure.ciks), None)
        return same or (_without_issuer(sighting, tenures) if sighting.rank > IN_USE_RANK else None)
    if marked := [tenure for tenure in tenures if sighting.mark in tenure.marks]:
        return marked[0]
    if sighting.mark and sighting.mark.startswith(CHANGED_FROM):
        return _nearest(
            sighting, (tenure for tenure in tenures if tenure.first <= sighting.last and not _gone(tenure, sighting))
        )
    return _nearest(sighting, (tenure for tenure in tenures if _could_be(sighting, tenure)))


def _without_issuer(sighting: Sighting, tenures: list[Tenure]) -> Tenure | None:
    """A stale list lends its CIK only to a symbol's sole holder, which must be older than the list."""
    if len(tenures) == 1 and not tenures[0].ciks and tenures[0].first <= sighting.first and tenures[0].kind != "fund":
        return tenures[0]
    return None


def _could_be(sighting: Sighting, tenure: Tenure) -> bool:
    if sighting.evidence == "vendor_delisting" and tenure.first > sighting.last + _SUCCESSION_DAYS:
        return False
    if sighting.evidence == "own_id" and _has_own_id(tenure):
        return False
    if (sighting.listed_on or -FOREVER) > tenure.last + SIGHTING_LAG_DAYS and tenure.ended_on:
        return False
    if sighting.evidence == "vendor_listing" and not sighting.name_key:
        return True
    return sighting.name_key in tenure.name_keys or any(are_alike(sighting.name_key, key) for key in tenure.name_keys)


def _gone(tenure: Tenure, sighting: Sighting) -> bool:
    return (tenure.ended_on or FOREVER) < sighting.first - PAUSE_DAYS


def _nearest(sighting: Sighting, tenures: Iterable[Tenure]) -> Tenure | None:
    def distance(tenure: Tenure) -> tuple[bool, int]:
        """The very name comes before one that is only alike. Then the days between, or the longest overlap."""
        first = tenure.first if tenure.ciks else min(seen.listed_on or seen.first for seen in tenure.sightings)
        days = max(sighting.first, first) - min(sighting.last, tenure.last)
        return days > _SUCCESSION_DAYS or not any(are_same(sighting.name_key, key) for key in tenure.name_keys), days

    found = list(tenures)
    return found[0] if len(found) == 1 else min(found, key=distance, default=None)


def _joined(tenures: list[Tenure], uses: Uses) -> list[Tenure]:
    """Makes one tenure of those that differ only by a new name, or by a new CIK for the same business."""
    kept: list[Tenure] = []
    for tenure in tenures:
        if earlier := next((other for other in reversed(kept) if _continues(other, tenure, uses)), None):
            earlier.add(tenure.sightings).name_keys.update(tenure.name_keys)
        else:
            kept.append(tenure)
    return kept


def _continues(earlier: Tenure, later: Tenure, uses: Uses) -> bool:
    alike = any(are_alike(key, other) for key in earlier.name_keys for other in later.name_keys)
    if _has_own_id(earlier) and _has_own_id(later):
        return False
    if earlier.ciks and later.ciks:
        return _is_succession(earlier, later) and not _changed_hands(earlier, later, alike, uses)
    if _trade_together(earlier, later):
        return True
    if earlier.ended_on and alike and not _exchanges(later) - {"OTC"}:
        return True  # The SEC names a dead company for years, and its shares may linger over the counter.
    if _changed_hands(earlier, later, alike, uses):
        return False
    if (pause := later.first - earlier.last) <= PAUSE_DAYS:
        return alike or _is_renaming(earlier, later, pause)
    unnamed = not earlier.name_keys or not later.name_keys
    return (alike or unnamed or _listed_before(later, earlier)) and not _listed_after(later, earlier)


def _trade_together(one: Tenure, other: Tenure) -> bool:
    """Two sources saw the symbol trade on the same days, whatever they called it."""
    pairs = product(one.firm_sightings, other.firm_sightings)
    return any(left.first <= right.last and right.first <= left.last for left, right in pairs)


def _changed_hands(earlier: Tenure, later: Tenure, alike: bool, uses: Uses) -> bool:
    pause = later.first - earlier.last
    if earlier.ended_on and later.first - earlier.ended_on > (PAUSE_DAYS if alike else -SIGHTING_LAG_DAYS):
        return True
    came_from_elsewhere = (bool(earlier.ciks) or not alike) and _moved_in(later, uses)
    return pause > -SIGHTING_LAG_DAYS and (came_from_elsewhere or _moves_on(earlier, uses))


def _is_renaming(earlier: Tenure, later: Tenure, pause: int) -> bool:
    """The names differ, but the symbol never rested."""
    kinds = {tenure.kind if tenure.ciks or tenure.kind != "common" else None for tenure in (earlier, later)}
    if kinds == {"fund", "common"} or (later.ended_on and earlier.last_firm > later.ended_on + SLACK_DAYS):
        return False
    return pause <= 0 or not _exchanges(later) or bool(_exchanges(earlier) & _exchanges(later))


def _is_succession(earlier: Tenure, later: Tenure) -> bool:
    """Whether a new CIK is the same business: by its name (Disney, 2019), or by unbroken trading (Alphabet)."""
    if later.last <= earlier.last or _is_spac(earlier) or EVIDENCE_RANKS["correction"] in (earlier.rank, later.rank):
        return False
    names = ({sighting.name_key for sighting in tenure.sightings if sighting.cik} for tenure in (earlier, later))
    if any(are_same(*pair) for pair in product(*names)):
        return -SIGHTING_LAG_DAYS <= later.first - earlier.last <= _SUCCESSION_DAYS
    forms = (sighting.last for sighting in earlier.sightings if sighting.evidence == "ownership_form")
    pause = later.first - max([earlier.last_firm, *forms])
    return -SIGHTING_LAG_DAYS <= pause <= PAUSE_DAYS and later.last > later.first


def _is_spac(tenure: Tenure) -> bool:
    """A sponsor gives its next SPAC the same symbol, and nearly the same name."""
    return all("ACQUISITION" in key for key in tenure.name_keys) and bool(tenure.name_keys)


def _moves_on(tenure: Tenure, uses: Uses) -> bool:
    if any(seen.last == tenure.last and (seen.mark or "").startswith(CHANGED_FROM) for seen in tenure.sightings):
        return True
    return any(use.first > tenure.first and use.last > tenure.last + PAUSE_DAYS for use in _elsewhere(tenure, uses))


def _moved_in(tenure: Tenure, uses: Uses) -> bool:
    return any(use.first < tenure.first - PAUSE_DAYS and use.last < tenure.last for use in _elsewhere(tenure, uses))


def _elsewhere(tenure: Tenure, uses: Uses) -> Iterable[Sighting]:
    """The holder's sightings under other symbols, except those that it had all along, as with two share classes."""
    holders: list[int | str] = [*tenure.ciks, *tenure.marks]
    others = [use for who in holders for use in uses.get(who, []) if use.symbol != tenure.symbol]
    early, late = tenure.first + SIGHTING_LAG_DAYS, tenure.last - SIGHTING_LAG_DAYS
    alongside = {use.symbol for use in others if use.first < late and use.last > early}
    return (use for use in others if use.symbol not in alongside)


def _listed_before(later: Tenure, earlier: Tenure) -> bool:
    """One listing date on both sides of a new name."""
    return not _listing_days(later).isdisjoint(_listing_days(earlier))


def _listed_after(later: Tenure, earlier: Tenure) -> bool:
    return min(filter(None, _listing_days(later)), default=-FOREVER) > earlier.last


def _listing_days(tenure: Tenure) -> set[int]:
    return {sighting.listed_on for sighting in tenure.sightings if sighting.listed_on is not None}


def _has_own_id(tenure: Tenure) -> bool:
    return any(sighting.evidence == "own_id" for sighting in tenure.sightings)


def _exchanges(tenure: Tenure) -> set[str]:
    return {sighting.exchange for sighting in tenure.sightings if sighting.exchange}
