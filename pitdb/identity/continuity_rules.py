"""The rules that say whether two tenures of one symbol are one holder's."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import NamedTuple

from pitdb.identity.evidence_runs import CHANGED_FROM
from pitdb.identity.model import Sighting, Tenure
from pitdb.identity.names import are_alike, are_same
from pitdb.identity.rules import Reason, first_answer, rule
from pitdb.identity.thresholds import (
    EVIDENCE_RANKS,
    FOREVER,
    PAUSE_DAYS,
    SIGHTING_LAG_DAYS,
    SLACK_DAYS,
    SUCCESSION_DAYS,
)

Uses = Mapping[int | str, list[Sighting]]
"""Where else each CIK and mark was seen."""


class _Pair(NamedTuple):
    earlier: Tenure
    later: Tenure
    alike: bool
    uses: Uses

    @property
    def pause(self) -> int:
        return self.later.first - self.earlier.last


def continuation(earlier: Tenure, later: Tenure, uses: Uses) -> Reason | None:
    """The rule by which they are one, if they are. Each rule says yes, says no, or leaves it to the next."""
    alike = any(are_alike(key, other) for key in earlier.name_keys for other in later.name_keys)
    answer = first_answer(_RULES, _Pair(earlier, later, alike, uses))
    return answer[1] if answer and answer[0] else None


@rule("A source with permanent ids gives them two.")
def different_own_ids(pair: _Pair) -> bool | None:
    return False if pair.earlier.has_own_id and pair.later.has_own_id else None


@rule("A new CIK has the old one's name, or took the symbol over with no pause in trading.")
def successor_cik(pair: _Pair) -> bool | None:
    if not (pair.earlier.ciks and pair.later.ciks):
        return None
    return _is_succession(pair.earlier, pair.later) and not _changed_hands(*pair)


@rule("Two sources saw the symbol trade on the same days, whatever they called it.")
def traded_on_the_same_days(pair: _Pair) -> bool | None:
    pairs = product(pair.earlier.firm_sightings, pair.later.firm_sightings)
    return any(left.first <= right.last and right.first <= left.last for left, right in pairs) or None


@rule("The SEC names a dead company for years, and its shares may linger over the counter.")
def lingers_after_delisting(pair: _Pair) -> bool | None:
    return bool(pair.earlier.ended_on and pair.alike and not _exchanges(pair.later) - {"OTC"}) or None


@rule("The earlier one was delisted or moved to another symbol, or the later one came from another.")
def changed_hands(pair: _Pair) -> bool | None:
    return False if _changed_hands(*pair) else None


@rule("The symbol never rested, and the name is alike or the exchange is the same.")
def unbroken_use(pair: _Pair) -> bool | None:
    return pair.alike or _is_renaming(pair.earlier, pair.later, pair.pause) if pair.pause <= PAUSE_DAYS else None


@rule("The later one was listed only after the earlier was last seen.")
def listed_afterwards(pair: _Pair) -> bool | None:
    return False if min(filter(None, _listing_days(pair.later)), default=-FOREVER) > pair.earlier.last else None


@rule("After a gap in the evidence, the name is alike.")
def alike_name_after_a_gap(pair: _Pair) -> bool | None:
    return pair.alike or None


@rule("Both sides of a gap in the evidence have one listing date.")
def one_listing_date(pair: _Pair) -> bool | None:
    return not _listing_days(pair.later).isdisjoint(_listing_days(pair.earlier)) or None


@rule("One side of a gap in the evidence has no name, and nothing says that the symbol changed hands.")
def unnamed_after_a_gap(pair: _Pair) -> bool | None:
    return not pair.earlier.name_keys or not pair.later.name_keys


_RULES = (
    different_own_ids,
    successor_cik,
    traded_on_the_same_days,
    lingers_after_delisting,
    changed_hands,
    unbroken_use,
    listed_afterwards,
    alike_name_after_a_gap,
    one_listing_date,
    unnamed_after_a_gap,
)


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
        return -SIGHTING_LAG_DAYS <= later.first - earlier.last <= SUCCESSION_DAYS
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


def _listing_days(tenure: Tenure) -> set[int]:
    return {sighting.listed_on for sighting in tenure.sightings if sighting.listed_on is not None}


def _exchanges(tenure: Tenure) -> set[str]:
    return {sighting.exchange for sighting in tenure.sightings if sighting.exchange}
