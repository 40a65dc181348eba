"""Chooses one recipe for each item in each period of a filing.

A `context` numbers one period of one filing, and `filing` numbers the filing.
"""

import polars as pl

from pitdb.contract.ordering import continues, is_duplicated
from pitdb.tables.statements.cross_checks import with_doubts
from pitdb.tables.statements.items import ITEM, LEAST_SHARE, TERMS, VARIANTS

_SAME_WITHIN = 0.005
_CELL = ("context", "item")
_VALUE = pl.col("value")

_TAGGED = TERMS.drop_nulls("taxonomy")
TAGS = (
    pl.concat([_TAGGED, _TAGGED.filter(taxonomy="apart").with_columns(taxonomy=pl.lit("us-gaap"))])
    .unique(["taxonomy", "name"], keep="first", maintain_order=True)
    .select("taxonomy", "measure", "is_balance", concept="name")
    .with_row_index("tag")
)
"""The tags that any recipe reads."""

_TAG_TERMS = TERMS.join(TAGS, left_on=["taxonomy", "name"], right_on=["taxonomy", "concept"], maintain_order="left")
_ITEM_TERMS = TERMS.filter(pl.col("taxonomy").is_null()).with_columns(operand=pl.col("name").cast(ITEM))
_TERM = ("recipe", "bit", "sign", "classes")


def choose_items(facts: pl.DataFrame) -> pl.DataFrame:
    """From `filing`, `context`, `tag` and `value` to items. Formulas over other items come in a second round."""
    terms = facts.join(_TAG_TERMS.select("tag", "uses_items", *_TERM), on="tag").with_columns(inexact=False)
    direct = _candidates(terms.filter(~pl.col("uses_items")))
    first_round = _winners(direct.with_columns(is_doubtful=False))
    operands = first_round.select("filing", "context", "value", operand="item", inexact="is_fallback")
    item_terms = operands.join(_ITEM_TERMS.select("operand", *_TERM), on="operand")
    formulas = _candidates(pl.concat([terms.filter("uses_items"), item_terms], how="diagonal"))
    return _winners(with_doubts(pl.concat([direct, formulas])))


def _candidates(terms: pl.DataFrame) -> pl.DataFrame:
    """The value of each recipe that has the terms it needs. Whole numbers add up exactly, in any order."""
    signed = _VALUE * pl.col("sign")
    classes = terms.filter("classes").sort("context", "recipe", signed)
    is_repeat = continues(["context", "recipe"]) & _is_same(signed, signed.shift())
    return (
        pl.concat([terms.filter(~pl.col("classes")), classes.with_columns(pl.col("sign") * ~is_repeat)])
        .lazy()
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
    """The first recipe that is neither in doubt nor a fragment. It also has the `meaning` of those that equal it.

    One that stands alone in a period is not used if another period of the filing shows it to mean something else.
    Nor is one that several periods show to be only some of an item's classes.
    """
    is_contested = is_duplicated(candidates["context"].cast(pl.Int64) * 256 + candidates["item"].to_physical())
    alone, rivals = candidates.filter(~is_contested), candidates.filter(is_contested)
    others = rivals.filter(~pl.col("total")).with_columns(is_fragment=False)
    computed = pl.when(pl.col("is_fallback") & pl.col("is_derived")).then(_VALUE).max().over(_CELL)
    totals = (
        rivals.filter("total").with_columns(computed=computed).with_columns(is_fragment=_is_fragment()).drop("computed")
    )
    is_stand_in = pl.col("classes") & pl.col("is_fallback")
    ranked = pl.concat([others, totals]).sort(
        *_CELL, "is_doubtful", "is_fragment", is_stand_in, pl.when(is_stand_in).then(-_VALUE), "recipe"
    )
    ranked = ranked.with_columns(wins=~continues(_CELL)).with_columns(
        cell=pl.col("wins").cum_sum(), agrees=_is_same(pl.when("wins").then(_VALUE).forward_fill(), _VALUE)
    )
    meanings = ranked.filter("agrees").group_by("cell", maintain_order=True).agg(pl.col("meaning").bitwise_or())
    won = ranked.filter("wins").with_columns(meanings["meaning"])
    beaten = ranked.filter(~pl.col("agrees"))
    fragments = beaten.filter("classes", "is_fragment", ~pl.col("is_fallback")).group_by("filing", "recipe").len()
    won = won.join(fragments.filter(pl.col("len") > 1), on=["filing", "recipe"], how="anti")
    return pl.concat([alone.join(beaten, on=["filing", "recipe"], how="anti"), won.select(alone.columns)])


def _is_same(one: pl.Expr, other: pl.Expr) -> pl.Expr:
    return (one - other).abs() <= one.abs() * _SAME_WITHIN


def _is_fragment() -> pl.Expr:
    """Far smaller than another figure, or smaller at all than one that the statement's own arithmetic confirms."""
    tagged, computed = pl.when(~pl.col("is_fallback")).then(_VALUE), pl.col("computed")
    is_confirmed = (tagged == computed).any().over(_CELL)
    measures = (~pl.col("is_fallback") | pl.col("classes")) & ~pl.col("is_doubtful")
    is_small = _VALUE.abs() < pl.when(measures).then(_VALUE.abs()).max().over(_CELL) * LEAST_SHARE
    return (is_small | (is_confirmed & (computed > _VALUE))).fill_null(False)
