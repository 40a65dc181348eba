"""Replies that pitdb knows and does not load, each with the reason."""

from collections.abc import Callable

from pitdb.sources.capture import Capture
from pitdb.sources.records import has_fields

_FROM_THE_SEC = "it is a vendor's copy of {}, which pitdb reads from the SEC, with their acceptance times"


def _starts_with(header: bytes) -> Callable[[Capture], bool]:
    return lambda capture: capture.head.startswith(header)


_DECLINED: tuple[tuple[Callable[[Capture], bool], str], ...] = (
    (has_fields("reportingCik", "securitiesTransacted"), _FROM_THE_SEC.format("Forms 3, 4 and 5")),
    (has_fields("transactionCode", "transactionPrice"), _FROM_THE_SEC.format("Forms 3, 4 and 5")),
    (has_fields("nameOfIssuer", "finalLink"), _FROM_THE_SEC.format("13F holdings")),
    (has_fields("formType", "finalLink"), _FROM_THE_SEC.format("the lists of filings")),
    (has_fields("displaySymbol", "figi"), "Finnhub's list of symbols has no CIK and no date; use the exchanges' own"),
    (has_fields("ipoCalendar"), "an IPO calendar does not say when its dates and prices became known"),
    (
        has_fields("easy_to_borrow", "tradable"),
        "Alpaca's list of assets has no CIK and no date, and mangles dead tickers",
    ),
    (has_fields("session_open", "session_close"), "it is Alpaca's trading calendar, and pitdb has its own"),
    (has_fields("exchangeCode", "startDate"), "it is Tiingo's note on one ticker; import supported_tickers.zip"),
    (has_fields("statementData"), "it holds Tiingo's statements, and pitdb reads them from the SEC"),
    (has_fields("ticker_change"), "Massive's ticker events can date a rename days late"),
    (has_fields("asset_class", "code", "locale"), "it is Massive's list of type codes, which has no data"),
    (has_fields("ticker", "exDate", "paymentDate"), "it is from Polygon's retired v2 API; ask v3/reference instead"),
    (_starts_with(b"Code,Name,Country,Exchange,"), "EODHD's list of symbols has no CIK and no date"),
)


def why_declined(capture: Capture) -> str | None:
    return next((reason for matches, reason in _DECLINED if matches(capture)), None)
