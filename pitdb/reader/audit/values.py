"""Looks each claimed value up among everything that the company ever filed."""

import polars as pl

_SCALES = (1.0, 1e3, 1e6, 1e9)
# A table in millions, rounded to whole numbers, must still match.
_RELATIVE_TOLERANCE = 5e-4
CLAIM = ("row", "item")
_FIGURE = ("cik", "item", "period", "period_end")


def match_values(claims: pl.DataFrame, fundamentals: pl.LazyFrame) -> pl.DataFrame:
    """For each claim that matches a filed value: when it first became public, and what it replaced.

    `claims` has a `cik`. Each item is read in the unit (ones, thousands, millions or billions) that matches most.
    """
    asked = claims.drop_nulls(["cik", "value"]).filter(pl.col("value") != 0)
    versions = (
        fundamentals.join(asked.lazy().select("cik", "item").unique(), on=["cik", "item"], how="semi")
        .sort(*_FIGURE, "available_at")
        .select(*_FIGURE, "available_at", filed="value", replaced=pl.col("value").shift().over(_FIGURE))
        .collect()
    )
    distinct = asked.select("cik", "item", "value").unique().join(pl.DataFrame({"scale": _SCALES}), how="cross")
    gap = (pl.col("value") * pl.col("scale") / pl.col("filed") - 1).abs()
    # Two figures that agree to the last digit are not to be confused with a neighbour inside the tolerance.
    matches = (
        distinct.lazy()
        .join(versions.lazy(), on=["cik", "item"])
        .filter(gap <= _RELATIVE_TOLERANCE)
        .with_columns(gap=gap)
        .filter((pl.col("gap").min() > 1e-12).over("cik", "item", "value") | (pl.col("gap") <= 1e-12))
        .with_columns(votes=pl.struct("cik", "value").n_unique().over("item", "scale"))
        .filter(pl.col("votes") == pl.col("votes").max().over("item"))
        .sort("available_at", "period_end", "period")
        .unique(["cik", "item", "value"], keep="first")
        .collect()
    )
    return asked.join(matches, on=["cik", "item", "value"]).select(*CLAIM, "period_end", "replaced", "available_at")
