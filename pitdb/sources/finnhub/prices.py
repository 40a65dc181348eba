"""The latest quote, which is free, and the candles, splits and dividends of the paid plans."""

import polars as pl

from pitdb.clock import calendar
from pitdb.datasets.prices import ACTIONS, BARS, COVERED_DAYS, SPLIT_ADJUSTED_FILES
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, WEEKLY, Crawl, each_symbol, each_symbol_with
from pitdb.sources.endpoint import Parsed
from pitdb.sources.finnhub.provider import API, current_symbol_endpoint
from pitdb.sources.price_history import Kind, action_list, history, number, quoted_bars
from pitdb.sources.records import has_fields, read_records
from pitdb.symbols import canonical_symbol

_BAR = {"open": "o", "high": "h", "low": "l", "close": "c", "timestamp": "t"}
_WHOLE_LISTS = each_symbol_with(**{"from": "2000-01-01", "to": str(calendar.LAST_DAY)})


def _symbol(capture: Capture) -> pl.Expr:
    return pl.lit(canonical_symbol(capture.symbol())).alias("symbol")


@current_symbol_endpoint(
    f"{API}quote?symbol={{symbol}}",
    yields=(BARS,),
    recognises=has_fields("c", "pc", "t"),
    crawl=Crawl(each_symbol, refresh=DAILY, priority=30, is_quote=True),
)
def quote(capture: Capture) -> Parsed:
    yield BARS, quoted_bars(read_records(capture, _BAR).with_columns(_symbol(capture)))


@current_symbol_endpoint(
    f"{API}stock/candle?symbol={{symbol}}&resolution=D",
    yields=(BARS, SPLIT_ADJUSTED_FILES),
)
def candles(capture: Capture) -> Parsed:
    """Not crawled: every split rewrites them. Only the URL tells daily candles from others."""
    reply = capture.json(dict[str, list[float] | str])
    if reply.get("s") != "ok":
        raise UnreadableFile("Finnhub has no candles for those days")
    rows = pl.DataFrame({ours: reply[field] for ours, field in {**_BAR, "volume": "v"}.items()})
    day_in_utc = pl.from_epoch(pl.col("timestamp").cast(pl.Int64)).dt.date()
    return history(rows.with_columns(_symbol(capture), date=day_in_utc), "split")


@current_symbol_endpoint(
    f"{API}stock/split?symbol={{symbol}}",
    yields=(ACTIONS, COVERED_DAYS),
    recognises=has_fields("fromFactor", "toFactor"),
    crawl=Crawl(_WHOLE_LISTS, refresh=WEEKLY, priority=31, paid=True),
)
def splits(capture: Capture) -> Parsed:
    rows = read_records(capture, {"symbol": "symbol", "ex_date": "date", "new": "toFactor", "old": "fromFactor"})
    return _asked_days(capture, rows.with_columns(value=number("new") / number("old")), "split")


@current_symbol_endpoint(
    f"{API}stock/dividend?symbol={{symbol}}",
    yields=(ACTIONS, COVERED_DAYS),
    recognises=has_fields("amount", "adjustedAmount"),
    crawl=Crawl(_WHOLE_LISTS, refresh=WEEKLY, priority=32, paid=True),
)
def dividends(capture: Capture) -> Parsed:
    rows = read_records(capture, {"symbol": "symbol", "ex_date": "date", "value": "amount"})
    return _asked_days(capture, rows, "dividend")


def _asked_days(capture: Capture, rows: pl.DataFrame, kind: Kind) -> Parsed:
    """A list covers the window in its URL, so one without a URL covers nothing."""
    parsed = action_list(capture, rows, kind)
    return ((dataset, frame) for dataset, frame in parsed if dataset is ACTIONS or "from" in capture.params)
