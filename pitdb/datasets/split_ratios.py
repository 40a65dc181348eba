"""The ratios in which companies split their shares, and how far a figure is from one."""

import polars as pl

_WRITTEN_RATIO = r"^(\d+(?:\.\d+)?) ?(?::|/|-?for-?) ?(\d+(?:\.\d+)?)$"

_SMALL_RATIOS = (5 / 4, 4 / 3, 3 / 2, 5 / 2, 7 / 2)
_LARGEST_DAYS_MOVE = 0.25


def log_size(factor: pl.Expr) -> pl.Expr:
    """How far a factor is from 1, up or down: 0.69 for both 2 and 1/2."""
    return factor.log().abs()


def usual_ratio(factor: pl.Expr, within: float | pl.Expr) -> pl.Expr:
    """The usual split ratio that the factor is that near to, in logarithms, or null: 0.1 for 0.0998."""
    size = pl.max_horizontal(factor, 1 / factor)
    ratios = (size.round().clip(lower_bound=2), *map(pl.lit, _SMALL_RATIOS))
    found = pl.coalesce(pl.when(log_size(size / ratio) < within).then(ratio) for ratio in ratios)
    return pl.when(factor > 1).then(found).otherwise(1 / found)


def times_applied(split: pl.Expr, growth: pl.Expr) -> pl.Expr:
    """How often an adjusted file applied a split, given that day's `growth`: once, unless it jumps by the ratio."""
    tolerance = (log_size(split) / 3).clip(upper_bound=_LARGEST_DAYS_MOVE)
    return (
        pl.when(log_size(growth * split) < tolerance)
        .then(0)
        .when(log_size(growth / split) < tolerance)
        .then(2)
        .otherwise(1)
    )


def written_ratio(text: pl.Expr) -> pl.Expr:
    """New shares for each old one, from `2:1`, `1/10` or `3-for-2`. Null for anything else."""
    new, old = (text.str.extract(_WRITTEN_RATIO, group).cast(pl.Float64) for group in (1, 2))
    return new / old
