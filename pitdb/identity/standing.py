"""What kind of security each was, and which was its issuer's primary stock, day by day."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from pitdb.identity.issuers import Link
from pitdb.identity.model import UNSAID_KIND_RANK, Security, Sighting
from pitdb.identity.thresholds import DATED_LISTS, FOREVER, PAUSE_DAYS

Days = tuple[int, int]

_SAY_WHAT_IS_A_STOCK = ("directory", "submissions", "ticker_file", "cover_page", "ownership_form", "own_id")
"""Where these name no other kind, it is a common stock. The others cut names short, or have none."""


class Standing(NamedTuple):
    first: int
    kind: str
    is_primary: bool


def standings(born: Mapping[Security, int], links: Mapping[Security, list[Link]]) -> dict[Security, list[Standing]]:
    """Each security's standings in order."""
    kinds = {security: _kinds(security, day) for security, day in born.items()}
    by_issuer: dict[int, list[Security]] = defaultdict(list)
    for security in born:
        if "common" in kinds[security].values():
            by_issuer[links[security][-1].cik if links[security] else -security.id].append(security)
    primary = {stock: days for stocks in by_issuer.values() for stock, days in _primary_days(stocks).items()}
    return {security: _merged(kinds[security], primary.get(security, [])) for security in born}


def _kinds(security: Security, born: int) -> dict[int, str]:
    """By first day. Better evidence changes the kind from its own day on. Only the first to speak reaches back."""
    telling = (
        seen
        for seen in security.sightings
        if seen.kind_rank < UNSAID_KIND_RANK or seen.evidence in _SAY_WHAT_IS_A_STOCK
    )
    kinds, best = {born: "common"}, FOREVER
    for day, rank, kind in sorted((_said_from(seen), seen.kind_rank, seen.kind) for seen in telling):
        if rank < best:
            kinds[max(day, born) if best < FOREVER else born], best = kind, rank
    for day, kind in security.corrected_kinds:
        kinds = {first: earlier for first, earlier in kinds.items() if first < day} | {max(day, born): kind}
    return kinds


def _said_from(sighting: Sighting) -> int:
    return (sighting.listed_on if sighting.evidence in DATED_LISTS else None) or sighting.first


def _primary_days(stocks: list[Security]) -> dict[Security, list[Days]]:
    """The senior stock has its days of trading. Another has the days before those, and after, if it traded on them."""
    senior, *juniors = sorted(stocks, key=_seniority) if len(stocks) > 1 else stocks
    days = {senior: [(-FOREVER, FOREVER)]}
    start, end = _trading_days(senior)
    for junior in juniors:
        first, last = _trading_days(junior)
        days[junior] = []
        if first > -FOREVER and first < start - PAUSE_DAYS:
            days[junior].append((-FOREVER, start - 1 if last >= start else FOREVER))
            start = first
        if first > -FOREVER and last > end and _was_seen_after(junior, end):
            days[junior].append((end + 1 if first <= end else -FOREVER, FOREVER))
            end = last
    return days


def _trading_days(security: Security) -> Days:
    """The first day with a price or a firm listing, if any, and the day by which it was known to be gone."""
    firm = [seen.first for seen in security.sightings if seen.is_listing or seen.evidence in ("own_id", "daily_bar")]
    firm += [security.prices.first] if security.prices else []
    if not firm and security.first_trade is not None:
        firm = [security.tenures[0].first]
    return min(firm, default=-FOREVER), security.ending.known_on if security.ending else FOREVER


def _was_seen_after(security: Security, day: int) -> bool:
    """Classes that leave together are often dropped from the lists on different days."""
    if security.ending:
        return (security.ending.day or max(tenure.last_firm for tenure in security.tenures)) > day + PAUSE_DAYS
    return max(max(tenure.last, tenure.last_price) for tenure in security.tenures) > day


def _seniority(security: Security) -> tuple[bool, int, int, float, int, str]:
    """A sort key: the first with prices, else the first seen on an exchange; between equals, the SEC's first."""
    seen = list(security.sightings)
    priced = [sighting.first for sighting in seen if sighting.evidence in ("own_id", "daily_bar")]
    priced += [security.prices.first] if security.prices else []
    listed = [sighting.first for sighting in seen if sighting.is_listing]
    ranked = sorted((sighting.first, not sighting.led_at_first) for sighting in seen if sighting.lead is not None)
    is_other = security.kind != "common" or any(kind != "common" for _, kind in security.corrected_kinds)
    last_resort = -security.tenures[-1].last, security.tenures[0].symbol
    if priced or listed:
        return is_other, not priced, min(priced or listed), ranked[0][1] if ranked else 1, *last_resort
    lead = max((sighting.lead for sighting in seen if sighting.lead is not None), default=0)
    return is_other, 2, security.first_trade is None, -lead, *last_resort


def _merged(kinds: dict[int, str], primary: list[Days]) -> list[Standing]:
    born = min(kinds)
    edges = {*kinds, *(day for first, last in primary for day in (first, last + 1) if born < day <= FOREVER)}
    found: list[Standing] = []
    for day in sorted(edges):
        kind = kinds[max(first for first in kinds if first <= day)]
        standing = Standing(day, kind, kind == "common" and any(first <= day <= last for first, last in primary))
        if not found or found[-1][1:] != standing[1:]:
            found.append(standing)
    return found
