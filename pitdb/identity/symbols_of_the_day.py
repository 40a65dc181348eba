"""The symbol that an extract's row is shown under."""

import polars as pl

from pitdb.contract.columns import optional
from pitdb.contract.ordering import join_latest
from pitdb.contract.step import Use
from pitdb.identity.contracts import SYMBOL_HISTORY

SYMBOL = optional("symbol", "The stock's symbol on that day, or else its last before.", pl.String)
SYMBOLS = Use(
    SYMBOL_HISTORY,
    where=lambda year: pl.col("start_date").dt.year() <= year,
    columns=("security_id", "symbol", "start_date"),
    premise=True,
)


def with_symbol(rows: pl.LazyFrame, symbol_history: pl.LazyFrame, day: str) -> pl.LazyFrame:
    spans = symbol_history.select("security_id", "symbol", _held_since="start_date").sort("symbol")
    return join_latest(rows, spans, day, "_held_since", by="security_id").drop("_held_since")
