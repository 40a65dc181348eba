"""Reported and estimated EPS. The annual list is left out: it only adds up the quarters."""

import polars as pl

from pitdb.datasets.earnings import VENDOR_REPORTS
from pitdb.sources.alphavantage.provider import QUERY, current_symbol_endpoint
from pitdb.sources.alphavantage.replies import has_field, read_rows
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import WEEKLY, Crawl, each_symbol
from pitdb.sources.endpoint import Parsed

TIMINGS = {"pre-market": "before_open", "post-market": "after_close"}

_NAMES = {
    "fiscalDateEnding": "period_end",
    "reportedDate": "report_date",
    "reportedEPS": "eps_actual",
    "estimatedEPS": "eps_estimate",
    "reportTime": "timing",
}


@current_symbol_endpoint(
    f"{QUERY}EARNINGS&symbol={{symbol}}",
    yields=(VENDOR_REPORTS,),
    recognises=has_field("annualEarnings"),
    crawl=Crawl(each_symbol, refresh=WEEKLY, priority=40),
)
def earnings(capture: Capture) -> Parsed:
    rows = read_rows(capture, list(_NAMES), under="quarterlyEarnings").rename(_NAMES)
    yield VENDOR_REPORTS, rows.with_columns(pl.col("timing").replace_strict(TIMINGS, default=None))
