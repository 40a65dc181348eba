"""Daily bars on each of FMP's three bases, and the latest quote."""

from collections.abc import Mapping
from dataclasses import replace

import msgspec
import polars as pl

from pitdb.datasets.prices import BARS, SPLIT_ADJUSTED_FILES
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl, each_symbol_with
from pitdb.sources.endpoint import Parsed
from pitdb.sources.fmp.provider import STABLE, V3, current_symbol_endpoint
from pitdb.sources.price_history import history, quoted_bars
from pitdb.sources.records import has_fields, read_records
from pitdb.symbols import canonical_symbol

_EOD = f"{STABLE}historical-price-eod/"
_BAR = {name: name for name in ("date", "open", "high", "low", "close", "volume")}
_ADJ_BAR = _BAR | {name: f"adj{name.title()}" for name in ("open", "high", "low", "close")}
_QUOTE = {"symbol": "symbol", "open": "open", "high": "dayHigh", "low": "dayLow", "close": "price", "volume": "volume"}
_ROW_CAP = 5000


class _Wrapped(msgspec.Struct):
    symbol: str | None = None


def history_records(capture: Capture, fields: Mapping[str, str]) -> pl.DataFrame:
    """The rows with their `symbol`, which the stable API gives on each row, and v3 once, around them."""
    if not has_fields("historical")(capture):
        return read_records(capture, {"symbol": "symbol", **fields})
    symbol = canonical_symbol(capture.symbol(capture.json(_Wrapped).symbol))
    return read_records(capture, fields, under="historical").with_columns(symbol=pl.lit(symbol))


_SINCE_1962 = each_symbol_with(**{"from": "1962-01-02"})  # Without a first day, FMP gives five years.
_HISTORIES = Crawl(
    _SINCE_1962, refresh=DAILY, priority=30, row_cap=_ROW_CAP, window=("from", "to"), fallback={"from": ""}
)
# Every action rewrites them, and they follow from the traded one.
_ADJUSTED_HISTORIES = replace(_HISTORIES, is_spare=True)


@current_symbol_endpoint(
    f"{_EOD}non-split-adjusted?symbol={{symbol}}",
    yields=(BARS, SPLIT_ADJUSTED_FILES),
    recognises=has_fields("adjOpen", "adjClose", without="close"),
    crawl=_HISTORIES,
)
def prices_as_traded(capture: Capture) -> Parsed:
    """As traded, although its fields are named `adjClose` and so on, exactly like those of `dividend-adjusted`."""
    basis = "raw" if capture.url and "non-split-adjusted" in capture.url else capture.params.get("basis")
    if basis is None:
        raise UnreadableFile("FMP writes traded and fully adjusted prices alike; pass --basis raw or --basis total")
    return history(history_records(capture, _ADJ_BAR), basis)


@current_symbol_endpoint(
    f"{_EOD}dividend-adjusted?symbol={{symbol}}",
    yields=(BARS,),
    crawl=_ADJUSTED_HISTORIES,
)
def prices_dividend_adjusted(capture: Capture) -> Parsed:
    return history(history_records(capture, _ADJ_BAR), "total")


@current_symbol_endpoint(
    f"{_EOD}full?symbol={{symbol}}",
    f"{V3}historical-price-full/{{symbol}}",
    yields=(BARS, SPLIT_ADJUSTED_FILES),
    recognises=has_fields("date", "close", "changePercent", "vwap"),
    crawl=_ADJUSTED_HISTORIES,
)
def prices_split_adjusted(capture: Capture) -> Parsed:
    rows = history_records(capture, {"adj_close": "adjClose", **_BAR})
    return history(rows, "split", total="adj_close" if rows["adj_close"].count() else None)


@current_symbol_endpoint(
    f"{STABLE}quote?symbol={{symbol}}",
    f"{V3}quote/{{symbol}}",
    yields=(BARS,),
    recognises=has_fields("dayHigh", "dayLow", "previousClose", "timestamp"),
)
def quote(capture: Capture) -> Parsed:
    """Not crawled: the daily history has the same bar, and calls are few."""
    yield BARS, quoted_bars(read_records(capture, {**_QUOTE, "timestamp": "timestamp"}))
