"""Which column of a user's table says what a row is about, and which says when."""

from collections.abc import Iterable

import polars as pl

from pitdb.symbols import canonical_column, own_id
from pitdb.tabular import letters_of

_ID_NAMES = {
    "symbol": ("symbol", "ticker", "tic", "ticker_symbol"),
    "crsp": ("permno", "lpermno"),
    "cusip": ("cusip", "ncusip"),
    "cik": ("cik",),
}
SUBJECT_NAMES = tuple(name for names in _ID_NAMES.values() for name in names)
DATE_NAMES = (
    *("date", "day", "trade_date", "datadate", "period_end", "month_end", "as_of", "as_of_date", "effective_date"),
    *("dlycaldt", "datum", "datetime", "timestamp"),
)
"""Where a file has several of either, the first is taken."""


def column_among(columns: Iterable[str], names: Iterable[str]) -> str | None:
    """The file's own spelling of the first of the names that it has."""
    spelled = {letters_of(column): column for column in reversed(list(columns))}
    return next((spelled[letters] for letters in map(letters_of, names) if letters in spelled), None)


def as_symbols(cells: pl.Series) -> pl.Series:
    """A column of `SUBJECT_NAMES` as symbols, or as ids that can stand for them, such as `cik:320193`."""
    kind = next(kind for kind, names in _ID_NAMES.items() if column_among([cells.name], names))
    if kind == "symbol":
        return canonical_column(cells).alias("symbol")
    written = pl.lit(cells).str.to_uppercase()
    number = written.str.replace(r"^0*(\d+)(\.0+)?$", "$1")
    return pl.select(symbol=own_id(kind, written if kind == "cusip" else number)).to_series()
