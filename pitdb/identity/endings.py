"""Delistings: whether a security has left the exchanges, on which day, and when the market knew."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import polars as pl

from pitdb.clock.calendar import sessions
from pitdb.identity.evidence_runs import as_days
from pitdb.identity.issuers import Issuer, Issuers, Removal
from pitdb.identity.model import Ending, Security, Sighting, Tenure
from pitdb.identity.thresholds import (
    DATED_LISTS,
    DELISTINGS,
    FIRM_RANK,
    FOREVER,
    PAUSE_DAYS,
    SIGHTING_LAG_DAYS,
    SLACK_DAYS,
)

_REASONS = {"(a)(3)": "acquisition", "(b)": "dropped"}
_EVIDENCE_ORDER = ("own_id", "vendor_delisting", "form_25", "dated_delisting", "left_exchange")
_YEAR_DAYS = 365
_REFUTES_ONLY = {"vendor_listing": "form_25"} | dict.fromkeys(DATED_LISTS, "dated_delisting")
"""A vendor's list keeps the dead, but shows that a Form 25 was only a change of exchange. A dated one may follow a
stock over the counter."""


@dataclass(frozen=True)
class Records:
    issuers: Issuers
    census_days: Mapping[str, list[int]]
    by_own_id: Mapping[str, Ending]


def endings_by_own_id(delistings: pl.LazyFrame) -> dict[str, Ending]:
    newest = delistings.sort("date", "captured_at", "raw_sha256").unique("own_id", keep="last", maintain_order=True)
    rows = newest.select("own_id", as_days("date"), pl.col("reason").fill_null("unknown"), "is_performance", "ret")
    return {
        own_id: Ending(day, day, "own_id", reason, day, is_performance, ret)
        for own_id, day, reason, is_performance, ret in rows.collect().iter_rows()
    }


def ending_of(security: Security, records: Records) -> Ending | None:
    """The security's delisting, if any. The end of a price file is none, but sharpens the day of one."""
    seen = list(security.sightings)
    claims = [*_reported(seen, records), *_by_form_25(security, seen, records), *_by_absence(seen, records)]
    standing = [claim for claim in claims if not _outlived(claim, security, seen, records)]
    if not standing:
        return None
    best = min(standing, key=lambda claim: (_EVIDENCE_ORDER.index(claim.evidence), -(claim.day or 0)))
    day, evidence = _last_day(best, security)
    if day is None:
        return best
    agreeing = [claim for claim in standing if claim.known_on >= day - SLACK_DAYS]
    why = next((claim for claim in (best, *agreeing) if claim.reason != "unknown"), best)
    known_on = max(day, min(claim.known_on for claim in (best, *agreeing)))
    return best._replace(day=day, known_on=known_on, evidence=evidence, reason=why.reason, reason_known_on=why.known_on)


def _last_day(ending: Ending, security: Security) -> tuple[int | None, str]:
    prices = security.prices
    if ending.evidence == "own_id" or not prices or prices.fetched_on <= ending.known_on:
        return ending.day, ending.evidence
    last_listed = max((sighting.last for sighting in security.sightings if sighting.is_listing), default=prices.last)
    if prices.last >= (ending.day or last_listed) - PAUSE_DAYS:
        return prices.last, "prices"
    return ending.day, ending.evidence


def _reported(seen: list[Sighting], records: Records) -> Iterator[Ending]:
    for sighting in seen:
        if sighting.evidence in DELISTINGS:
            yield Ending(sighting.last, sighting.last, sighting.evidence, _reason_in(sighting.symbol))
        elif sighting.mark and sighting.mark in records.by_own_id:
            yield records.by_own_id[sighting.mark]


def _by_form_25(security: Security, seen: list[Sighting], records: Records) -> Iterator[Ending]:
    linked = max((sighting for sighting in seen if sighting.cik), key=lambda sighting: sighting.last, default=None)
    if not linked or not linked.cik or not (issuer := records.issuers[linked.cik]).removals:
        return
    if security.kind not in ("common", "fund"):
        return
    firm_days = (sighting.first for sighting in seen if sighting.rank <= FIRM_RANK)
    began = security.first_trade or min(firm_days, default=-FOREVER)
    for removal in issuer.removals:
        if removal.day >= began and _concerns(removal, issuer, seen):
            reason = next((why for rule, why in _REASONS.items() if f"-2{rule}" in f"-2{removal.rule}"), "unknown")
            yield Ending(_trading_day_before(removal.day), removal.day, "form_25", reason)


def _concerns(removal: Removal, issuer: Issuer, seen: list[Sighting]) -> bool:
    """Whether a Form 25 removes this stock. Most are for notes or preferreds."""
    if removal.is_common is not None:
        classes = {sighting.symbol.partition(".")[2] for sighting in seen} - {""}
        return removal.is_common and (not removal.share_class or not classes or removal.share_class in classes)
    if removal != issuer.removals[-1]:  # One whose class is unknown counts only if the issuer then went quiet.
        return False
    since = [sighting for sighting in seen if sighting.last > removal.day and sighting.evidence != "document_name"]
    if any(removal.day <= day <= removal.day + _YEAR_DAYS for day in issuer.deregistrations):
        return all(sighting.last <= removal.day + _YEAR_DAYS for sighting in since)
    still_named = any(sighting.evidence == "submissions" and sighting.exchange != "OTC" for sighting in since)
    return issuer.fetched_on > removal.day and not still_named


def _by_absence(seen: list[Sighting], records: Records) -> Iterator[Ending]:
    """The ending of a stock that was listed, and then OTC or missing from a list of all that is listed."""
    listings = [sighting for sighting in seen if sighting.is_listing]
    if not listings:
        return
    last_listed = max(sighting.last for sighting in listings)
    gone = []
    for source, days in records.census_days.items():
        if days[-1] > last_listed and any(source in ("directory", sighting.evidence) for sighting in listings):
            gone.append((days[bisect_right(days, last_listed)], "unknown"))
    for sighting in seen:
        if sighting.first > last_listed and sighting.evidence not in DELISTINGS:
            reason = _reason_in(sighting.symbol)
            if reason == "bankruptcy" or (sighting.exchange == "OTC" and sighting.rank <= FIRM_RANK):
                gone.append((sighting.first, reason))
    for day, reason in sorted(gone)[:1]:
        last_day = _trading_day_before(last_listed + 1) if day - last_listed <= PAUSE_DAYS else None
        yield Ending(last_day, day, "left_exchange", reason)


def _outlived(ending: Ending, security: Security, seen: list[Sighting], records: Records) -> bool:
    day = ending.known_on
    if security.prices and security.prices.last > day + SLACK_DAYS:
        return True
    newest_directory = records.census_days.get("directory", [FOREVER])[-1]
    for sighting in seen:
        if sighting.last <= day or sighting.exchange in (None, "OTC"):
            continue
        if sighting.is_listing and (sighting.last > day + SLACK_DAYS or sighting.last >= newest_directory):
            return True
        can_refute = _REFUTES_ONLY.get(sighting.evidence, ending.evidence) == ending.evidence
        if can_refute and sighting.last > day + SIGHTING_LAG_DAYS:
            return True
    return any(_is_renaming(tenure, day) for tenure in security.tenures[1:])


def _is_renaming(tenure: Tenure, day: int) -> bool:
    """Whether the delisting on `day` was only a ticker change, which vendors list among their delistings."""
    if tenure.first < day - PAUSE_DAYS or tenure.last <= day + (PAUSE_DAYS if tenure.ended_on else 0):
        return False
    return len(tenure.symbol) < len("ABCDQ") and all(sighting.exchange != "OTC" for sighting in tenure.sightings)


def _reason_in(symbol: str) -> str:
    return "bankruptcy" if len(symbol) == len("ABCDQ") and symbol.endswith("Q") else "unknown"


def _trading_day_before(day: int) -> int:
    days = _trading_days()
    return days[max(0, bisect_right(days, day - 1) - 1)]


@cache
def _trading_days() -> list[int]:
    return sessions().select(as_days("date"))["date"].to_list()
