"""Statements as they were filed. The specification gives each as an object, and live replies as a list of lines."""

import msgspec
import polars as pl

from pitdb.datasets.vendor_statements import LINE_ITEMS
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import MONTHLY, Crawl, each_symbol
from pitdb.sources.endpoint import Parsed
from pitdb.sources.finnhub.provider import API, current_symbol_endpoint
from pitdb.sources.line_items import as_reported
from pitdb.sources.records import acceptance_time, date_part, has_fields
from pitdb.sources.wide_records import Fields, figures
from pitdb.symbols import canonical

_STATEMENTS = {"ic": "income", "bs": "balance", "cf": "cash_flow"}
_HEADING = {
    "symbol": "symbol",
    "cik": "cik",
    "period_start": "startDate",
    "period_end": "endDate",
    "filing_date": "filedDate",
    "accepted": "acceptedDate",
}


@current_symbol_endpoint(
    f"{API}stock/financials-reported?symbol={{symbol}}",
    yields=(LINE_ITEMS,),
    recognises=has_fields("accessNumber", "report"),
    crawl=Crawl(each_symbol, refresh=3 * MONTHLY, priority=90),
)
def statements(capture: Capture) -> Parsed:
    filings = msgspec.json.decode(capture.body)["data"]
    for part, statement in _STATEMENTS.items():
        rows = figures(((filing, _lines(filing["report"].get(part) or {})) for filing in filings), _HEADING)
        yield LINE_ITEMS, as_reported(_headed(rows), statement)


def _lines(part: Fields | list[Fields]) -> Fields:
    return {str(line["concept"]): line.get("value") for line in part} if isinstance(part, list) else part


def _headed(rows: pl.DataFrame) -> pl.DataFrame:
    start, end = (date_part(pl.col(f"period_{at}")).str.to_date("%Y-%m-%d", strict=False) for at in ("start", "end"))
    days = (end - start).dt.total_days()
    # A quarterly report's figures run from the start of the fiscal year.
    period = pl.when(days <= 120).then(pl.lit("Q")).when(days < 350).then(pl.lit("YTD"))
    return rows.with_columns(
        canonical(pl.col("symbol")),
        date_part(pl.col("period_end", "filing_date")),
        period=period.when(days >= 350).then(pl.lit("FY")),
        accepted_at=acceptance_time(pl.col("accepted")),
    )
