"""The rules that give a sighting to one of its symbol's tenures."""

from collections.abc import Iterable
from operator import attrgetter

from pitdb.identity.evidence_runs import CHANGED_FROM
from pitdb.identity.model import Sighting, Tenure
from pitdb.identity.names import are_alike, are_same
from pitdb.identity.rules import Reason, Rule, first_answer, rule
from pitdb.identity.thresholds import (
    DATED_LISTS,
    DELISTINGS,
    FOREVER,
    IN_USE_RANK,
    PAUSE_DAYS,
    SIGHTING_LAG_DAYS,
    SLACK_DAYS,
    SUCCESSION_DAYS,
)


def holder_of(sighting: Sighting, tenures: list[Tenure]) -> tuple[Tenure, Reason] | None:
    return first_answer(_rules_for(sighting), sighting, tenures) if tenures else None


def _rules_for(sighting: Sighting) -> Iterable[Rule[[Sighting, list[Tenure]], Tenure | None]]:
    if sighting.evidence == "document_name":
        return same_cik, filed_while_it_traded
    if sighting.cik:
        return same_cik, sole_holder_without_cik
    if sighting.evidence in (*DATED_LISTS, "daily_bar"):
        return same_listing_day, seen_at_that_time
    if sighting.mark and sighting.mark.startswith(CHANGED_FROM):
        return same_mark, holder_on_the_eve
    return same_mark, alike_name


@rule("It names the same CIK.")
def same_cik(sighting: Sighting, tenures: list[Tenure]) -> Tenure | None:
    return next((tenure for tenure in tenures if sighting.cik in tenure.ciks), None)


@rule("It has the same CUSIP, PERMNO or change of symbol.")
def same_mark(sighting: Sighting, tenures: list[Tenure]) -> Tenure | None:
    return next((tenure for tenure in tenures if sighting.mark in tenure.marks), None)


@rule("A list that may be stale lends its CIK to the symbol's only holder, which is older than the list.")
def sole_holder_without_cik(sighting: Sighting, tenures: list[Tenure]) -> Tenure | None:
    is_free = len(tenures) == 1 and not tenures[0].ciks and tenures[0].kind != "fund"
    return tenures[0] if sighting.rank > IN_USE_RANK and is_free and tenures[0].first <= sighting.first else None


@rule("The filer named its reports after the symbol while this holder, which has no CIK, is known to have had it.")
def filed_while_it_traded(sighting: Sighting, tenures: list[Tenure]) -> Tenure | None:
    fitting = [
        tenure
        for tenure in tenures
        if not tenure.ciks
        and tenure.kind == "common"
        and tenure.listed_on <= sighting.last <= tenure.last + SIGHTING_LAG_DAYS
        if not (tenure.name_keys and sighting.name_key) or _has_alike_name(sighting, tenure)
    ]
    return fitting[0] if len(fitting) == 1 else None


@rule("It held the symbol on the eve of the change.")
def holder_on_the_eve(sighting: Sighting, tenures: list[Tenure]) -> Tenure | None:
    begun = (tenure for tenure in tenures if tenure.first <= sighting.last)
    return _nearest(
        sighting, (tenure for tenure in begun if (tenure.ended_on or FOREVER) >= sighting.first - PAUSE_DAYS)
    )


@rule("It has a like name, and is the nearest in time.")
def alike_name(sighting: Sighting, tenures: list[Tenure]) -> Tenure | None:
    return _nearest(sighting, (tenure for tenure in tenures if _could_be(sighting, tenure)))


@rule("Another list gives the symbol the same first day, and nobody else was seen with it.")
def same_listing_day(sighting: Sighting, tenures: list[Tenure]) -> Tenure | None:
    # A vendor can lend a dead holder's first day to the next, who is seen only long after that one's end.
    seen_by = sighting.last + SUCCESSION_DAYS if sighting.evidence in DELISTINGS else FOREVER
    same = [
        tenure
        for tenure in tenures
        if tenure.first <= seen_by and any(seen.listed_on == sighting.listed_on for seen in tenure.sightings)
    ]
    is_contested = any(
        min(seen.first for seen in firm) - SIGHTING_LAG_DAYS <= sighting.last <= rival.last_firm + SIGHTING_LAG_DAYS
        for rival in tenures
        if rival not in same and (firm := rival.firm_sightings)
    )
    return None if is_contested or sighting.listed_on is None else min(same, key=attrgetter("rank"), default=None)


@rule("It has no name, and this is the symbol's last holder by then, seen within its days.")
def seen_at_that_time(sighting: Sighting, tenures: list[Tenure]) -> Tenure | None:
    since = sighting.first - PAUSE_DAYS if sighting.listed_on is None else sighting.listed_on - SLACK_DAYS
    seen = [
        tenure
        for tenure in tenures
        if tenure.first <= sighting.last + SLACK_DAYS and tenure.last >= since
        if (tenure.ended_on or FOREVER) >= sighting.first - SUCCESSION_DAYS
    ]
    return max(seen, key=lambda tenure: (min(tenure.last, sighting.last), -tenure.rank, tenure.first), default=None)


def _could_be(sighting: Sighting, tenure: Tenure) -> bool:
    if sighting.evidence == "vendor_delisting" and tenure.first > sighting.last + SUCCESSION_DAYS:
        return False
    if sighting.evidence == "own_id" and tenure.has_own_id:
        return False
    if (sighting.listed_on or -FOREVER) > tenure.last + SIGHTING_LAG_DAYS and tenure.ended_on:
        return False
    return (sighting.evidence == "vendor_listing" and not sighting.name_key) or _has_alike_name(sighting, tenure)


def _has_alike_name(sighting: Sighting, tenure: Tenure) -> bool:
    return sighting.name_key in tenure.name_keys or any(are_alike(sighting.name_key, key) for key in tenure.name_keys)


def _nearest(sighting: Sighting, tenures: Iterable[Tenure]) -> Tenure | None:
    def distance(tenure: Tenure) -> tuple[bool, int]:
        """The very name comes before one that is only alike. Then the days between, or the longest overlap."""
        first = tenure.first if tenure.ciks else min(seen.listed_on or seen.first for seen in tenure.sightings)
        days = max(sighting.first, first) - min(sighting.last, tenure.last)
        return days > SUCCESSION_DAYS or not any(are_same(sighting.name_key, key) for key in tenure.name_keys), days

    found = list(tenures)
    return found[0] if len(found) == 1 else min(found, key=distance, default=None)
