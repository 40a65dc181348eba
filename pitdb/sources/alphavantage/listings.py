"""Alpha Vantage's lists of active and delisted symbols. Both keep dead rows, and give today's symbol and name."""

import polars as pl

from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.sources.alphavantage.provider import ALPHA_VANTAGE, QUERY
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import WEEKLY, Crawl
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.symbols import canonical

# No real day in the list has over 50 delistings, but its newest can have 600: those whose day the vendor lacks.
_PLACEHOLDER_ROWS = 100


@endpoint(
    ALPHA_VANTAGE,
    f"{QUERY}LISTING_STATUS",
    yields=(SYMBOL_EVIDENCE,),
    recognises=lambda capture: capture.head.startswith(b"symbol,name,exchange,assetType,ipoDate,delistingDate"),
    crawl=Crawl(lambda scope: [{"state": "active"}, {"state": "delisted"}], refresh=WEEKLY, priority=12),
)
def listing_status(capture: Capture) -> Parsed:
    rows = pl.read_csv(capture.body, infer_schema=False, null_values="null")
    is_delisted, delisted_on = pl.col("status") == "Delisted", pl.col("delistingDate")
    is_newest = delisted_on == delisted_on.max()
    is_placeholder = is_delisted & (delisted_on.is_null() | (is_newest & (is_newest.sum() >= _PLACEHOLDER_ROWS)))
    evidence = rows.filter(~pl.col("name").str.contains(r"(?i)\btest (ticker|stock|symbol)").fill_null(False)).select(
        "name",
        "exchange",
        evidence=pl.when(is_delisted).then(pl.lit("vendor_delisting")).otherwise(pl.lit("vendor_listing")),
        symbol=canonical(pl.col("symbol")),
        date=pl.lit(capture.params.get("date", str(capture.day))),
        kind=pl.when(pl.col("assetType") == "ETF").then(pl.lit("fund")),
        listed_on="ipoDate",
        delisted_on=pl.when(is_delisted).then(delisted_on),
        problem=pl.when(is_placeholder).then(pl.lit("the delisting date is a placeholder")),
    )
    yield SYMBOL_EVIDENCE, evidence
