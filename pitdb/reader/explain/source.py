"""The pieces of an explanation."""

from collections.abc import Callable, Iterable
from datetime import date, datetime
from typing import Any, NamedTuple

import polars as pl

Row = dict[str, Any]


class Source(NamedTuple):
    """The rows of a table that meet a condition, as they stood at an instant."""

    table: str
    rows: pl.Expr
    at: datetime
    column: str
    latest: bool = False
    """Of those, only the ones about the latest period."""


Tracer = Callable[[Row, str], Iterable[Source]]
"""From a derived row and one of its columns to what the cell was made of."""


def same(row: Row, *columns: str) -> pl.Expr:
    return pl.all_horizontal(pl.col(name).eq_missing(row[name]) for name in columns)


def return_sources(stock: pl.Expr, before: date, last: date, at: datetime) -> Iterable[Source]:
    """The closes and corporate actions behind the returns from `before` to `last`."""
    yield Source("prices", stock & pl.col("date").is_between(before, last), at, "close")
    yield Source("corporate_actions", stock & pl.col("ex_date").is_between(before, last, closed="right"), at, "value")
