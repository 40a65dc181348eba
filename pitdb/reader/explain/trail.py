"""The pieces of an explanation."""

from collections.abc import Callable, Iterable
from datetime import datetime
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
