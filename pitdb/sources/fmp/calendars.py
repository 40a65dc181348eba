"""Earnings reports, past and scheduled, and the economic calendar."""

import polars as pl

from pitdb.datasets.earnings import VENDOR_REPORTS
from pitdb.datasets.economy import ECONOMIC_EVENTS
from pitdb.sources.calendars import economic_crawl, economic_events, halves, weeks_around
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, WEEKLY, Crawl, each_symbol_with
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.fmp.provider import CALENDAR_CAP, FMP, STABLE, current_symbol_endpoint, is_listed_abroad
from pitdb.sources.records import has_fields, read_records

_TIMINGS = {"bmo": "before_open", "amc": "after_close"}
_REPORTS = {
    "symbol": "symbol",
    "as_written": "symbol",
    "report_date": "date",
    "period_end": "periodEnding",
    "timing": "time",
    "eps_actual": "epsActual",
    "eps_estimate": "epsEstimated",
    "revenue_actual": "revenueActual",
    "revenue_estimate": "revenueEstimated",
}


@current_symbol_endpoint(
    f"{STABLE}earnings?symbol={{symbol}}",
    yields=(VENDOR_REPORTS,),
    recognises=has_fields("epsActual", "epsEstimated"),
    crawl=Crawl(
        each_symbol_with(limit="1000", includeReportTimes="true"), refresh=WEEKLY, priority=40, fallback={"limit": "5"}
    ),
)
def earnings(capture: Capture) -> Parsed:
    rows = read_records(capture, _REPORTS).with_columns(
        pl.col("timing").replace_strict(_TIMINGS, default=None, return_dtype=pl.String),
        problem=pl.when(is_listed_abroad(pl.col("as_written"))).then(pl.lit("it is listed outside the US")),
    )
    yield VENDOR_REPORTS, rows


@current_symbol_endpoint(
    f"{STABLE}earnings-calendar",
    yields=(VENDOR_REPORTS,),
    crawl=Crawl(
        lambda scope: weeks_around(scope, back=1, ahead=2) if scope.whole_market else (),
        refresh=DAILY,
        priority=39,
        follow=halves("earnings_calendar", CALENDAR_CAP),
    ),
)
def earnings_calendar(capture: Capture) -> Parsed:
    """The same rows as `earnings`, which takes a file that has no URL."""
    return earnings.parse(capture)


@endpoint(
    FMP,
    f"{STABLE}economic-calendar",
    yields=(ECONOMIC_EVENTS,),
    recognises=has_fields("country", "event", "previous"),
    crawl=economic_crawl(CALENDAR_CAP),
)
def economic_calendar(capture: Capture) -> Parsed:
    yield ECONOMIC_EVENTS, economic_events(capture, {"time": "date", "previous": "previous"})
