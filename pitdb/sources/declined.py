"""Replies that pitdb knows and does not load, each with the reason."""

from collections.abc import Callable

from pitdb.sources.capture import Capture
from pitdb.sources.records import has_fields

_FROM_THE_SEC = "it is a vendor's copy of {}, which pitdb reads from the SEC, with their acceptance times"

_DECLINED: tuple[tuple[Callable[[Capture], bool], str], ...] = (
    (has_fields("reportingCik", "securitiesTransacted"), _FROM_THE_SEC.format("Forms 3, 4 and 5")),
    (has_fields("transactionCode", "transactionPrice"), _FROM_THE_SEC.format("Forms 3, 4 and 5")),
    (has_fields("nameOfIssuer", "finalLink"), _FROM_THE_SEC.format("13F holdings")),
    (has_fields("formType", "finalLink"), _FROM_THE_SEC.format("the lists of filings")),
    (has_fields("displaySymbol", "figi"), "Finnhub's list of symbols has no CIK and no date; use the exchanges' own"),
    (has_fields("ipoCalendar"), "an IPO calendar does not say when its dates and prices became known"),
)


def why_declined(capture: Capture) -> str | None:
    return next((reason for matches, reason in _DECLINED if matches(capture)), None)
