"""Columns that say in a word which case a row is."""

from collections.abc import Mapping

import polars as pl


def first_that_holds(cases: Mapping[str, pl.Expr], *, otherwise: str | None = None) -> pl.Expr:
    """The name of the first case whose condition is true. A null condition is not."""
    status = pl.lit(otherwise, pl.String)
    for name, holds in reversed(list(cases.items())):
        status = pl.when(holds).then(pl.lit(name)).otherwise(status)
    return status
