"""The earnings calendar, estimates and transcripts."""

from collections.abc import Iterator

import msgspec
import polars as pl

from pitdb.datasets.analysts import ESTIMATES
from pitdb.datasets.earnings import VENDOR_REPORTS
from pitdb.datasets.text import CALLS
from pitdb.sources.alphavantage.earnings import TIMINGS
from pitdb.sources.alphavantage.provider import QUERY, current_symbol_endpoint
from pitdb.sources.alphavantage.replies import read_rows
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import MONTHLY, WEEKLY, Crawl, Params, Scope, each_symbol, each_watched_symbol, once
from pitdb.sources.endpoint import Parsed
from pitdb.sources.records import has_fields
from pitdb.symbols import canonical, canonical_symbol

_STATISTICS = {"average": "mean", "low": "low", "high": "high", "analyst_count": "analysts"}


class _Speech(msgspec.Struct):
    speaker: str
    content: str


class _Call(msgspec.Struct):
    symbol: str
    quarter: str
    transcript: list[_Speech]


@current_symbol_endpoint(
    f"{QUERY}EARNINGS_CALENDAR",
    yields=(VENDOR_REPORTS,),
    recognises=lambda capture: capture.head.startswith(b"symbol,name,reportDate,"),
    crawl=Crawl(once, refresh=WEEKLY, priority=41),
)
def earnings_calendar(capture: Capture) -> Parsed:
    rows = pl.read_csv(capture.body, infer_schema=False)
    timing = pl.col("timeOfTheDay") if "timeOfTheDay" in rows.columns else pl.lit(None, pl.String)
    reports = rows.select(
        canonical(pl.col("symbol")),
        report_date="reportDate",
        period_end="fiscalDateEnding",
        timing=timing.replace_strict(TIMINGS, default=None, return_dtype=pl.String),
        # An estimate in another currency could not be compared with the dollars that are reported.
        eps_estimate=pl.when(pl.col("currency") == "USD").then("estimate"),
    )
    yield VENDOR_REPORTS, reports


@current_symbol_endpoint(
    f"{QUERY}EARNINGS_ESTIMATES&symbol={{symbol}}",
    yields=(ESTIMATES,),
    recognises=has_fields("eps_estimate_average"),
    crawl=Crawl(each_symbol, refresh=WEEKLY, priority=55),
)
def estimates(capture: Capture) -> Parsed:
    """The means of 7 to 90 days ago are left out: for a past quarter, nothing says which day they count from."""
    period = pl.col("horizon").str.extract("(quarter|year)").replace({"quarter": "Q", "year": "FY"})
    for item in ("eps", "revenue"):
        names = {f"{item}_estimate_{field}": ours for field, ours in _STATISTICS.items()}
        rows = read_rows(capture, ("date", "horizon", *names), under="estimates").rename(names)
        yield ESTIMATES, rows.with_columns(item=pl.lit(item), period=period, period_end="date")


def _last_quarter(scope: Scope) -> Iterator[Params]:
    """Requests for the last quarter that has had two months to be reported."""
    year, quarter = divmod((scope.today.year * 12 + scope.today.month - 3) // 3 - 1, 4)
    return ({**params, "quarter": f"{year}Q{quarter + 1}"} for params in each_watched_symbol(scope))


@current_symbol_endpoint(
    f"{QUERY}EARNINGS_CALL_TRANSCRIPT&symbol={{symbol}}&quarter={{quarter}}",
    yields=(CALLS,),
    recognises=has_fields("quarter", "transcript"),
    crawl=Crawl(_last_quarter, refresh=MONTHLY, priority=95),
)
def transcript(capture: Capture) -> Parsed:
    call = capture.json(_Call)
    year, _, quarter = call.quarter.partition("Q")
    if text := "\n".join(f"{speech.speaker}: {speech.content}" for speech in call.transcript):
        row = {"symbol": canonical_symbol(call.symbol), "fiscal_year": year, "fiscal_quarter": quarter, "text": text}
        yield CALLS, pl.DataFrame([row])
