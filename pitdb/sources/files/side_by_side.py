"""Tables whose stocks stand side by side, turned into a row for each stock and day."""

import re

import polars as pl

from pitdb.sources.capture import Capture
from pitdb.sources.files.layouts import EXPECTED, NAMES, TICKER
from pitdb.symbols import canonical_column
from pitdb.tabular import header_of, is_given, letters_of, read_batches, read_table

_LABELS = ["ticker", "date"]
_FEWEST_STOCKS = 2


def from_yfinance_columns(table: pl.DataFrame, capture: Capture) -> pl.DataFrame | None:
    """yfinance writes three header rows, which begin with Price, Ticker and Date, or with Ticker first."""
    labels, *figures = table.columns
    if labels != "price" or table.is_empty() or str(table[0, 0]).lower() not in _LABELS:
        return None
    tickers = read_table(capture.body, ["ticker"], repeats=True, as_written=True).columns[1:]
    symbols = {name: ticker.partition("#")[0] for name, ticker in zip(figures, tickers, strict=True)}
    days = table.filter(~pl.col(labels).str.to_lowercase().is_in(_LABELS).fill_null(False))
    stocks = []
    for symbol in dict.fromkeys(symbol for symbol in symbols.values() if not symbol.startswith("column_")):
        own = {name.partition("#")[0]: name for name in figures if symbols[name] == symbol}
        traded = days.filter(pl.any_horizontal(pl.col(own.values()).is_not_null()))
        stocks.append(traded.select(date=labels, symbol=pl.lit(symbol), **own))
    return pl.concat(stocks, how="diagonal")


def has_a_column_for_each_stock(capture: Capture) -> bool:
    if header_of(capture.file, NAMES["date"]).isdisjoint(NAMES["date"]):
        return False
    top = next(read_batches(capture.file, NAMES["date"], repeats=True, as_written=True, batch_bytes=1 << 18))
    stocks = _stocks(top)
    are_figures = all(name.lower() in EXPECTED for name in stocks)  # OPEN and LOW are tickers too.
    return len(stocks) >= _FEWEST_STOCKS and all(re.match(TICKER, name) for name in stocks) and not are_figures


def closes_in_columns(capture: Capture) -> pl.DataFrame:
    table = read_table(capture.body, NAMES["date"], as_written=True)
    closes = table.unpivot(_stocks(table), index=_day_column(table), variable_name="symbol", value_name="close")
    closes = closes.filter(is_given(closes["close"])).rename({_day_column(table): "date"})
    return closes.with_columns(canonical_column(closes["symbol"]))


def _day_column(table: pl.DataFrame) -> str:
    spelled = {letters_of(name): name for name in reversed(table.columns)}
    return next(spelled[letters] for letters in map(letters_of, NAMES["date"]) if letters in spelled)


def _stocks(table: pl.DataFrame) -> list[str]:
    return [name for name in table.columns if name != _day_column(table) and not name.startswith("column_")]
