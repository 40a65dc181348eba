"""Sums over the rows that count at an instant, for many instants at once."""

from collections.abc import Mapping

import polars as pl

from pitdb.contract.ordering import join_latest

# In whole ten-thousandths, so that taking a row out again leaves no trace of rounding.
_PARTS = 10_000


def with_totals(
    asked: pl.LazyFrame,
    at: str,
    rows: pl.LazyFrame,
    by: str,
    span: tuple[pl.Expr, pl.Expr],
    sums: Mapping[str, pl.Expr],
) -> pl.LazyFrame:
    """Adds each sum over the subject's rows whose span, which leaves out its end, holds the instant.

    The sums are null until the subject's first row counts.
    """
    amounts = {
        name: (value.cast(pl.Float64) * _PARTS).round().cast(pl.Int128, strict=False).fill_null(0)
        for name, value in sums.items()
    }
    spans = rows.select(by, _since=span[0], _until=span[1], **amounts).filter(
        (pl.col("_since") < pl.col("_until")).fill_null(True)
    )
    names = pl.col(list(sums))
    steps = pl.concat(
        [spans.select(by, names, _at="_since"), spans.drop_nulls("_until").select(by, names * -1, _at="_until")]
    )
    totals = (
        steps.group_by(by, "_at").sum().sort("_at").with_columns(names.cum_sum().over(by).cast(pl.Float64) / _PARTS)
    )
    return join_latest(asked, totals, at, "_at", by=by).drop("_at")
