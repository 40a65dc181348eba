"""Whether a security has left the exchanges, on which day, and when the market knew."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

import polars as pl

from pitdb.clock.calendar import sessions
from pitdb.identity.issuers import Issuer, Issuers, Removal
from pitdb.identity.model import FIRM, FOR_GOOD, LAG, SLACK, UNBROKEN, Ending, Security, Sighting
from pitdb.identity.sightings import as_days

_REASONS = {"(a)(3)": "acquisition", "(b)": "dropped"}
_BY_TRUST = ("own_id", "vendor_delisting", "form_25", "left_exchange")
_YEAR = 365


@dataclass(frozen=True)
class Records:
    issuers: Issuers
    full_directory_days: list[int]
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
        elif each.mark in records.by_own_id:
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
    """It was listed, and then it was over the counter, or in neither directory."""
    last_listed = max((each.last for each in seen if each.is_listing), default=None)
    if last_listed is None:
        return
    days = records.full_directory_days
    gone = [(day, "unknown") for day in days[bisect_right(days, last_listed) :][:1]]
    for each in seen:
        is_unlisted = (each.exchange == "OTC" and each.rank <= FIRM) or _reason_in(each.symbol) == "bankruptcy"
        if is_unlisted and each.first > last_listed and each.evidence != "vendor_delisting":
            gone.append((each.first, _reason_in(each.symbol)))
    for day, reason in sorted(gone)[:1]:
        last_day = _trading_day_before(last_listed + 1) if day - last_listed <= UNBROKEN else None
        yield Ending(last_day, day, "left_exchange", reason)


def _outlived(ending: Ending, security: Security, seen: list[Sighting], records: Records) -> bool:
    day = ending.known_on
    if security.prices and security.prices.last > day + SLACK:
        return True
    newest_directory = records.full_directory_days[-1] if records.full_directory_days else FOR_GOOD
    for each in seen:
        if each.is_listing and (each.last > day + SLACK or (each.last >= newest_directory and each.last > day)):
            return True
        is_named_as_listed = each.rank > FIRM and each.exchange not in (None, "OTC")
        is_own_word = each.evidence == "vendor_listing" and ending.evidence == "vendor_delisting"
        if is_named_as_listed and each.last > day + LAG and not is_own_word:
            return True
    # Vendors list a symbol that was merely given up among the delisted.
    renamed = (each for each in security.tenures[1:] if each.first >= day - UNBROKEN and each.last > day)
    return any(
        len(each.symbol) < len("ABCDQ") and all(its.exchange != "OTC" for its in each.sightings) for each in renamed
    )


def _reason_in(symbol: str) -> str:
    return "bankruptcy" if len(symbol) == len("ABCDQ") and symbol.endswith("Q") else "unknown"


def _trading_day_before(day: int) -> int:
    days = _trading_days()
    return days[max(0, bisect_right(days, day - 1) - 1)]


@cache
def _trading_days() -> list[int]:
    return sessions().select(as_days("date"))["date"].to_list()
