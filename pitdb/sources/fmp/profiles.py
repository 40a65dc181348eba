"""What FMP knows only as of today, or has worked out from today's figures."""

import polars as pl

from pitdb.datasets.custom import INDEX_RECORDS, SP500
from pitdb.datasets.profiles import METRICS, PROFILES
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import MONTHLY, Crawl, each_symbol, once
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.fmp.provider import FMP, STABLE, V3
from pitdb.sources.index_records import lists_of
from pitdb.sources.records import date_part, has_fields, read_records
from pitdb.sources.wide_records import metrics

_PROFILE = {name: name for name in PROFILES.columns} | {"name": "companyName"}
_NOT_FIGURES = ("cik", "cusip", "zip", "phone")
_TOTALS = (has_fields("investorsHolding"), has_fields("date", "marketCap", without="price"))


@endpoint(
    FMP,
    f"{STABLE}profile?symbol={{symbol}}",
    yields=(PROFILES, METRICS),
    recognises=has_fields("companyName", "beta", "industry"),
    crawl=Crawl(each_symbol, refresh=MONTHLY, priority=78),
)
def profile(capture: Capture) -> Parsed:
    yield PROFILES, read_records(capture, _PROFILE)
    yield METRICS, _metrics(capture)


@endpoint(
    FMP,
    f"{STABLE}price-target-consensus?symbol={{symbol}}",
    yields=(METRICS,),
    recognises=has_fields("targetConsensus"),
    crawl=Crawl(each_symbol, refresh=MONTHLY, priority=86),
)
def price_target_consensus(capture: Capture) -> Parsed:
    yield METRICS, _metrics(capture)


@endpoint(
    FMP,
    f"{STABLE}shares-float?symbol={{symbol}}",
    yields=(METRICS,),
    recognises=has_fields("floatShares"),
    crawl=Crawl(each_symbol, refresh=MONTHLY, priority=86),
)
def shares_float(capture: Capture) -> Parsed:
    yield METRICS, _metrics(capture)


@endpoint(
    FMP,
    f"{STABLE}historical-market-capitalization?symbol={{symbol}}",
    f"{STABLE}institutional-ownership/symbol-positions-summary?symbol={{symbol}}",
    yields=(METRICS,),
    recognises=lambda capture: any(has(capture) for has in _TOTALS),
)
def totals(capture: Capture) -> Parsed:
    """Not crawled: pitdb's own tables give these, as they were known at the time."""
    yield METRICS, _metrics(capture)


def _metrics(capture: Capture) -> pl.DataFrame:
    records = capture.json(list[dict[str, object]])
    return metrics(records, {"symbol": "symbol", "date": "date"}, _NOT_FIGURES).with_columns(date_part(pl.col("date")))


@endpoint(
    FMP,
    f"{STABLE}sp500-constituent",
    f"{V3}sp500_constituent",
    yields=(METRICS, INDEX_RECORDS),
    recognises=has_fields("subSector", "dateFirstAdded"),
    crawl=Crawl(once, refresh=MONTHLY, priority=70, paid=True),
)
def sp500_members(capture: Capture) -> Parsed:
    rows = read_records(capture, {"symbol": "symbol"})
    yield METRICS, rows.with_columns(metric=pl.lit("sp500_member"), date=capture.day, value=1)
    yield INDEX_RECORDS, lists_of(SP500, rows.with_columns(date=capture.day))
