"""The values that a build can compute with. The bounds are far from any real figure, and from most real typos."""

from collections.abc import Iterator
from datetime import date

import polars as pl

from pitdb.clock.calendar import LAST_DAY
from pitdb.contract.dataset import Dataset

# Python's dates, less a day at each end, which a change of time zone could cross.
_FIRST_DAY, _LAST_DAY = date(1, 1, 2), date(9999, 12, 30)


def out_of_range(dataset: Dataset, values: pl.DataFrame) -> Iterator[pl.Expr]:
    """For each column that has such a value, an expression that gives those rows their reason."""
    for column in values:
        if column.dtype == pl.Date or isinstance(column.dtype, pl.Datetime):
            # A row's own date picks its year's file, and a year that the calendar lacks cannot be built.
            last = LAST_DAY if column.name == dataset.dated_by else _LAST_DAY
            is_out = ~column.cast(pl.Date).is_between(_FIRST_DAY, last)
            if is_out.any():
                yield pl.when(is_out).then(pl.lit(f"{column.name} is out of range"))
