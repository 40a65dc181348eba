"""Whether a security has left the exchanges, on which day, and when the market knew."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import polars as pl

from pitdb.clock.calendar import sessions
from pitdb.identity.issuers import Issuer, Issuers, Removal
from pitdb.identity.model import FIRM, FOR_GOOD, LAG, SLACK, UNBROKEN, Ending, Security, Sighting, Tenure
from pitdb.identity.sightings import as_days

_REASONS = {"(a)(3)": "acquisition", "(b)": "dropped"}
_BY_TRUST = ("own_id", "vendor_delisting", "form_25", "left_exchange")
_YEAR = 365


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
    """The end of a price file is no ending. It only sharpens the day of one that other evidence shows."""
    seen = list(security.sightings)
    claims = [*_reported(seen, records), *_by_form_25(security, seen, records), *_by_absence(seen, records)]
    standing = [each for each in claims if not _outlived(each, security, seen, records)]
    if not standing:
        return None
    best = min(standing, key=lambda each: (_BY_TRUST.index(each.evidence), -(each.day or 0)))
    day, evidence = _last_day(best, security)
    if day is None:
        return best
    agreeing = [each for each in standing if each.known_on >= day - SLACK]
    why = next((each for each in (best, *agreeing) if each.reason != "unknown"), best)
    known_on = max(day, min(each.known_on for each in (best, *agreeing)))
    return best._replace(day=day, known_on=known_on, evidence=evidence, reason=why.reason, reason_known_on=why.known_on)


def _last_day(ending: Ending, security: Security) -> tuple[int | None, str]:
    prices = security.prices
    if ending.evidence == "own_id" or not prices or prices.fetched_on <= ending.known_on:
        return ending.day, ending.evidence
    last_listed = max((each.last for each in security.sightings if each.is_listing), default=prices.last)
    if prices.last >= (ending.day or last_listed) - UNBROKEN:
        return prices.last, "prices"
    return ending.day, ending.evidence


def _reported(seen: list[Sighting], records: Records) -> Iterator[Ending]:
    for each in seen:
        if each.evidence == "vendor_delisting":
            yield Ending(each.last, each.last, each.evidence, _reason_in(each.symbol))
        elif each.mark and each.mark in records.by_own_id:
            yield records.by_own_id[each.mark]


def _by_form_25(security: Security, seen: list[Sighting], records: Records) -> Iterator[Ending]:
    linked = max((each for each in seen if each.cik), key=lambda each: each.last, default=None)
    if not linked or not linked.cik or not (issuer := records.issuers[linked.cik]).removals:
        return
    if security.kind not in ("common", "fund"):
        return
    began = security.first_trade or min((each.first for each in seen if each.rank <= FIRM), default=-FOR_GOOD)
    for removal in issuer.removals:
        if removal.day >= began and _concerns(removal, issuer, seen):
            reason = next((why for rule, why in _REASONS.items() if f"-2{rule}" in f"-2{removal.rule}"), "unknown")
            yield Ending(_trading_day_before(removal.day), removal.day, "form_25", reason)


def _concerns(removal: Removal, issuer: Issuer, seen: list[Sighting]) -> bool:
    """Most are for notes or preferreds. One whose class is unknown counts only if the issuer then went quiet."""
    if removal.is_common is not None:
        classes = {each.symbol.partition(".")[2] for each in seen} - {""}
        return removal.is_common and (not removal.share_class or not classes or removal.share_class in classes)
    if removal != issuer.removals[-1]:
        return False
    since = [each for each in seen if each.last > removal.day]
    if any(removal.day <= day <= removal.day + _YEAR for day in issuer.deregistrations):
        return all(each.last <= removal.day + _YEAR for each in since)
    still_named = any(each.evidence == "submissions" and each.exchange != "OTC" for each in since)
    return issuer.fetched_on > removal.day and not still_named


def _by_absence(seen: list[Sighting], records: Records) -> Iterator[Ending]:
    """It was listed, and then it was over the counter, or missing from a list of all that is listed."""
    listings = [each for each in seen if each.is_listing]
    if not listings:
        return
    last_listed = max(each.last for each in listings)
    gone = []
    for source, days in records.census_days.items():
        if days[-1] > last_listed and any(source in ("directory", each.evidence) for each in listings):
            gone.append((days[bisect_right(days, last_listed)], "unknown"))
    for each in seen:
        if each.first > last_listed and each.evidence != "vendor_delisting":
            reason = _reason_in(each.symbol)
            if reason == "bankruptcy" or (each.exchange == "OTC" and each.rank <= FIRM):
                gone.append((each.first, reason))
    for day, reason in sorted(gone)[:1]:
        last_day = _trading_day_before(last_listed + 1) if day - last_listed <= UNBROKEN else None
        yield Ending(last_day, day, "left_exchange", reason)


def _outlived(ending: Ending, security: Security, seen: list[Sighting], records: Records) -> bool:
    day = ending.known_on
    if security.prices and security.prices.last > day + SLACK:
        return True
    newest_directory = records.census_days.get("directory", [FOR_GOOD])[-1]
    for each in (each for each in seen if each.last > day and each.exchange not in (None, "OTC")):
        if each.is_listing and (each.last > day + SLACK or each.last >= newest_directory):
            return True
        # A vendor's list keeps the dead, but it is enough to show that a Form 25 was only a change of exchange.
        if each.last > day + LAG and (each.evidence != "vendor_listing" or ending.evidence == "form_25"):
            return True
    return any(_is_renaming(each, day) for each in security.tenures[1:])


def _is_renaming(tenure: Tenure, day: int) -> bool:
    """Vendors count a symbol that was merely given up among the delisted."""
    if tenure.first < day - UNBROKEN or tenure.last <= day + (UNBROKEN if tenure.ended_on else 0):
        return False
    return len(tenure.symbol) < len("ABCDQ") and all(each.exchange != "OTC" for each in tenure.sightings)


def _reason_in(symbol: str) -> str:
    return "bankruptcy" if len(symbol) == len("ABCDQ") and symbol.endswith("Q") else "unknown"


def _trading_day_before(day: int) -> int:
    days = _trading_days()
    return days[max(0, bisect_right(days, day - 1) - 1)]


@cache
def _trading_days() -> list[int]:
    return sessions().select(as_days("date"))["date"].to_list()
