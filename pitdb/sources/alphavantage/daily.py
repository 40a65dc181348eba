"""Daily bars. Open, high, low, close and volume are as traded in both functions."""

import re

import msgspec
import polars as pl

from pitdb.datasets.prices import ACTIONS, BARS, COVERED_DAYS
from pitdb.sources.alphavantage.provider import QUERY, current_symbol_endpoint
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl, each_symbol_with
from pitdb.sources.endpoint import Parsed
from pitdb.sources.file_names import symbol_of_file
from pitdb.sources.price_history import actions_beside_bars, require_daily_dates
from pitdb.sources.repeating import with_text
from pitdb.symbols import canonical_symbol

_BAR = ("open", "high", "low", "close", "volume")
_ADJUSTED_BAR = ("open", "high", "low", "close", "adjusted close", "volume", "dividend amount", "split coefficient")
_SERIES_CSV = re.compile(rb"timestamp,open,high,low,close,(volume|adjusted_close,\w+,\w+,split_coefficient)\r?\n")
_FULL_HISTORIES = each_symbol_with(outputsize="full")
_LAST_100_DAYS = {"outputsize": "compact"}


class _Series(msgspec.Struct):
    about: dict[str, str] = msgspec.field(name="Meta Data")
    days: dict[str, msgspec.Raw] = msgspec.field(name="Time Series (Daily)")


def is_series_csv(capture: Capture) -> bool:
    """Others use this header too, so a file that the user calls adjusted is not Alpha Vantage's."""
    return _SERIES_CSV.match(capture.head) is not None and capture.params.get("basis", "raw") == "raw"


def _is_series(capture: Capture, *, adjusted: bool) -> bool:
    is_daily = b'"Time Series (Daily)"' in capture.head or is_series_csv(capture)
    return is_daily and adjusted == (b"split coefficient" in capture.head.replace(b"_", b" "))


@current_symbol_endpoint(
    f"{QUERY}TIME_SERIES_DAILY&symbol={{symbol}}",
    yields=(BARS,),
    recognises=lambda capture: _is_series(capture, adjusted=False),
    crawl=Crawl(_FULL_HISTORIES, refresh=DAILY, priority=30, recent=_LAST_100_DAYS, fallback=_LAST_100_DAYS),
)
def daily(capture: Capture) -> Parsed:
    yield BARS, _read(capture, _BAR)


@current_symbol_endpoint(
    f"{QUERY}TIME_SERIES_DAILY_ADJUSTED&symbol={{symbol}}",
    yields=(BARS, ACTIONS, COVERED_DAYS),
    recognises=lambda capture: _is_series(capture, adjusted=True),
    crawl=Crawl(_FULL_HISTORIES, refresh=DAILY, priority=30, recent=_LAST_100_DAYS, paid=True, is_spare=True),
)
def daily_adjusted(capture: Capture) -> Parsed:
    """The free lists of splits and dividends say the same."""
    rows = _read(capture, _ADJUSTED_BAR)
    yield BARS, rows.select("symbol", "date", *_BAR)
    yield from actions_beside_bars(rows, "split", "split_coefficient")
    yield from actions_beside_bars(rows, "dividend", "dividend_amount")


def _read(capture: Capture, fields: tuple[str, ...]) -> pl.DataFrame:
    names = [field.replace(" ", "_") for field in fields]
    symbol = None
    if capture.is_json:
        series = capture.json(_Series)
        symbol = series.about.get("2. Symbol")
        numbered = {f"{place}. {field}": pl.String for place, field in enumerate(fields, 1)}
        rows = pl.read_json(b"[" + b",".join(series.days.values()) + b"]", schema=numbered)
        rows.columns = names
        rows = rows.with_columns(date=pl.Series(list(series.days), dtype=pl.String))
    else:
        rows = pl.scan_csv(capture.body, infer_schema=False).select(*names, date="timestamp").collect()
        if not capture.url:  # The weekly and monthly series have the same header.
            require_daily_dates(rows["date"].str.to_date("%Y-%m-%d", strict=False))
    return with_text(rows, symbol=canonical_symbol(symbol) if symbol else symbol_of_file(capture))
