"""Years as partitions."""

import polars as pl

from pitdb.clock.instants import day_of

FIRST_YEAR = 1970
"""Also takes every earlier row."""

UNDATED = 0
"""Stands for the year of something that is not divided by year."""


def partition_year(column: str, dtype: pl.DataType) -> pl.Expr:
    day = day_of(pl.col(column)) if isinstance(dtype, pl.Datetime) else pl.col(column)
    return day.dt.year().clip(lower_bound=FIRST_YEAR)
