"""Splits."""

import polars as pl

from pitdb.datasets.prices import ACTION_COVERAGE, ACTIONS
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import WEEKLY, Crawl, each_symbol
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.fmp.provider import FMP, STABLE
from pitdb.symbols import canonical, canonical_symbol

_SPLIT = pl.Schema({"symbol": pl.String, "date": pl.String, "numerator": pl.Float64, "denominator": pl.Float64})


@endpoint(
    FMP,
    f"{STABLE}splits?symbol={{symbol}}",
    yields=(ACTIONS, ACTION_COVERAGE),
    recognises=lambda capture: capture.is_json and b'"numerator"' in capture.head,
    symbols_of="capture_day",
    crawl=Crawl(each_symbol, refresh=WEEKLY, priority=31),
)
def splits(capture: Capture) -> Parsed:
    rows = pl.read_json(capture.body, schema=_SPLIT).with_columns(canonical(pl.col("symbol")))
    ratio = pl.col("numerator") / pl.col("denominator")
    yield ACTIONS, rows.select("symbol", ex_date="date", kind=pl.lit("split"), value=ratio)
    symbol = canonical_symbol(capture.symbol(rows["symbol"][0] if rows.height else None))
    yield ACTION_COVERAGE, pl.DataFrame({"symbol": symbol, "kind": "split", "end_date": capture.day})
