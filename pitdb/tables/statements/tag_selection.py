"""Chooses one recipe for each item in each period of a filing.

A `context` numbers one period of one filing, and `filing` numbers the filing.
"""

import polars as pl

from pitdb.tables.statements.items import ITEM, TERMS, VARIANTS

_FRAGMENT_SHARE = 0.5
_CELL = ("context", "item")
_VALUE = pl.col("value")

TAGS = (
    TERMS.drop_nulls("taxonomy")
    .unique(["taxonomy", "name"], keep="first", maintain_order=True)
    .select("taxonomy", "measure", "is_balance", concept="name")
    .with_row_index("tag")
)
"""The tags that any recipe reads."""

_TAG_TERMS = TERMS.join(TAGS, left_on=["taxonomy", "name"], right_on=["taxonomy", "concept"], maintain_order="left")
_ITEM_TERMS = TERMS.filter(pl.col("taxonomy").is_null()).with_columns(operand=pl.col("name").cast(ITEM))
_TERM = ("recipe", "bit", "sign")


def choose_items(facts: pl.DataFrame) -> pl.DataFrame:
    """From `filing`, `context`, `tag` and `value` to items. Formulas over other items come in a second round."""
    terms = facts.join(_TAG_TERMS.select("tag", "uses_items", *_TERM), on="tag").with_columns(inexact=False)
    direct = _candidates(terms.filter(~pl.col("uses_items")))
    first_round = _winners(direct)
    operands = first_round.select("filing", "context", "value", operand="item", inexact="is_fallback")
    item_terms = operands.join(_ITEM_TERMS.select("operand", *_TERM), on="operand")
    formulas = _candidates(pl.concat([terms.filter("uses_items"), item_terms], how="diagonal"))
    return _winners(pl.concat([direct, formulas]))


def _candidates(terms: pl.DataFrame) -> pl.DataFrame:
    """The value of each recipe that has the terms it needs. Whole numbers add up exactly, in any order."""
    signed = _VALUE * pl.col("sign")
    return (
        terms.lazy()
        .group_by("context", "recipe")
        .agg(
            pl.first("filing"),
            value=signed.sum().round(6),
            present=pl.col("bit").sum().cast(pl.UInt8),
            inexact=pl.col("inexact").any(),
        )
        .join(VARIANTS.lazy(), on=["recipe", "present"])
        .filter(~pl.col("positive") | (_VALUE >= 0))
        .with_columns(pl.col("is_fallback") | pl.col("inexact"))
        .drop("present", "inexact", "positive")
        .collect()
    )


def _winners(candidates: pl.DataFrame) -> pl.DataFrame:
    """The first recipe that is no fragment.

    One that stands alone in a period is not used if another period of the filing shows it to mean something else.
    """
    contested = candidates.select(
        (pl.col("context").cast(pl.Int64) * 256 + pl.col("item").to_physical()).is_duplicated()
    )
    alone, rivals = candidates.filter(~contested.to_series()), candidates.filter(contested.to_series())
    others = rivals.filter(~pl.col("total")).with_columns(is_fragment=False)
    computed = pl.when(pl.col("is_fallback") & pl.col("is_derived")).then(_VALUE).max().over(_CELL)
    totals = (
        rivals.filter("total").with_columns(computed=computed).with_columns(is_fragment=_is_fragment()).drop("computed")
    )
    ranked = pl.concat([others, totals]).sort("context", "item", "is_fragment", "recipe")
    ranked = ranked.with_columns(wins=pl.struct(_CELL).is_first_distinct())
    beaten = ranked.filter(pl.when("wins").then(_VALUE).forward_fill() != _VALUE)
    return pl.concat(
        [alone.join(beaten, on=["filing", "recipe"], how="anti"), ranked.filter("wins").select(alone.columns)]
    )


def _is_fragment() -> pl.Expr:
    """Far smaller than another figure, or smaller at all than one that the statement's own arithmetic confirms."""
    tagged, computed = pl.when(~pl.col("is_fallback")).then(_VALUE), pl.col("computed")
    is_confirmed = (tagged == computed).any().over(_CELL)
    is_small = _VALUE.abs() < tagged.abs().max().over(_CELL) * _FRAGMENT_SHARE
    return (is_small | (is_confirmed & (computed > _VALUE))).fill_null(False)
