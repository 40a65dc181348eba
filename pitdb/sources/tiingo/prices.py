"""As-traded bars, each with its day's dividend and split."""

import polars as pl

from pitdb.datasets.prices import ACTIONS, BARS, COVERED_DAYS
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl, each_symbol_with
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.price_history import actions_beside_bars, history, require_daily_dates
from pitdb.sources.records import date_part, has_fields, read_records
from pitdb.sources.tiingo.provider import TIINGO
from pitdb.symbols import canonical_symbol

_FIELDS = {name: name for name in ("date", "open", "high", "low", "close", "volume")}
_ACTION_FIELDS = {"dividend": "divCash", "split": "splitFactor"}


@endpoint(
    TIINGO,
    "https://api.tiingo.com/tiingo/daily/{symbol}/prices",
    yields=(BARS, ACTIONS, COVERED_DAYS),
    recognises=has_fields("divCash", "splitFactor"),
    symbols_of="capture_day",
    crawl=Crawl(each_symbol_with(startDate="1960-01-01"), refresh=DAILY, priority=30, window=("startDate", "endDate")),
)
def prices(capture: Capture) -> Parsed:
    if capture.params.get("resampleFreq", "daily") != "daily":
        raise UnreadableFile(f"it has {capture.params['resampleFreq']} bars, and pitdb takes daily prices only")
    fields = _FIELDS | _ACTION_FIELDS
    if capture.is_json:
        rows = read_records(capture, fields)
    else:
        table = pl.read_csv(capture.body, infer_schema=False)
        rows = table.select(
            **{ours: name if name in table else pl.lit(None, pl.String) for ours, name in fields.items()}
        )
    # A day is written as midnight in UTC, which must not be shifted.
    rows = rows.with_columns(date_part(pl.col("date")), symbol=pl.lit(canonical_symbol(capture.symbol())))
    require_daily_dates(rows["date"].str.to_date("%F", strict=False))
    yield from history(rows, "raw")
    if rows["split"].count():
        yield from actions_beside_bars(rows, "split", "split")
    if rows["dividend"].count():
        yield from actions_beside_bars(rows, "dividend", "dividend")
