"""Tells a fault in a price series from a real move, by what could be seen at that day's close.

News that halves a price brings heavy trading and a wide range. A split or a change of company brings neither.
"""

import math

import polars as pl

_SPLIT_RATIOS = (1.5, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50, 100)
_SPLIT_LOG_TOLERANCE = 0.06
_CALM_SWING_RATIO = 1.12
_HEAVY_TURNOVER_FACTOR = 2.5
_USUAL_TURNOVER_DAYS = 10
_FLIP_FACTOR = 2
_FLIP_LOG_TOLERANCE = 0.15
_FLIP_MEMORY = pl.duration(days=30)
_IMPLAUSIBLE_FACTOR = 5
# One tick can halve such a price.
_PENNY_STOCK_DOLLARS = 1


def suspicions(days: pl.DataFrame) -> pl.DataFrame:
    """The days whose move looks like a fault, with their `suspicion`.

    `days` is in order, with its key, `close`, `last_close`, `growth` (one plus the return), `swing` and `turnover`.
    """
    move = pl.col("growth").log()
    is_large = move.abs() > math.log(_SPLIT_RATIOS[0]) - _SPLIT_LOG_TOLERANCE
    is_calm = (pl.col("swing") <= _CALM_SWING_RATIO).fill_null(True)
    is_pennies = (pl.max_horizontal("close", "last_close") < _PENNY_STOCK_DOLLARS).fill_null(False)
    is_implausible = move.abs() > math.log(_IMPLAUSIBLE_FACTOR)
    is_odd = is_large & is_calm & (is_implausible | ~is_pennies)
    movers = days.filter(is_odd)["security_id"].implode()
    usual = pl.col("turnover").shift().rolling_median(_USUAL_TURNOVER_DAYS, min_samples=1).over("security_id")
    is_heavy = (pl.col("turnover") > _HEAVY_TURNOVER_FACTOR * pl.col("usual")).fill_null(False)
    is_near_ratio = pl.any_horizontal(_is_near(move.abs(), math.log(ratio)) for ratio in _SPLIT_RATIOS)
    undoes_last_jump = pl.all_horizontal(
        pl.col("security_id") == pl.col("security_id").shift(),
        pl.col("date") - pl.col("date").shift() <= _FLIP_MEMORY,
        move.abs() > math.log(_FLIP_FACTOR),
        (move + move.shift()).abs() < _FLIP_LOG_TOLERANCE,
    )
    suspicion = (
        pl.when(undoes_last_jump)
        .then(pl.lit("suspected_flip"))
        .when(is_near_ratio & ~is_heavy)
        .then(pl.lit("suspected_split"))
        .when(is_implausible)
        .then(pl.lit("suspected_flip"))
    )
    return (
        days.lazy()
        .filter(pl.col("security_id").is_in(movers))
        .with_columns(usual=usual)
        .filter(is_odd)
        .select("security_id", "date", suspicion=suspicion)
        .collect()
    )


def _is_near(move: pl.Expr, split_move: float) -> pl.Expr:
    """Whether a move matches a split. Real moves of a third are common, so a small ratio must be met more closely."""
    return (move - split_move).abs() < min(_SPLIT_LOG_TOLERANCE, split_move / 12)
