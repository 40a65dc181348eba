"""The tag map, read into frames that facts can be joined to."""

import re
import tomllib
from pathlib import Path
from typing import Literal

import msgspec
import polars as pl

_TERM = re.compile(r"(?P<sign>[+-]?) ?(?:(?P<prefix>\w+):)?(?P<name>\w+)(?P<optional>\??)")
_TAXONOMIES = {None: "us-gaap", "ifrs": "ifrs-full", "dei": "dei", "apart": "apart"}


class Item(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    statement: Literal["income", "balance", "cash_flow"]
    about: str
    recipes: tuple[str, ...]
    unit: Literal["money", "shares", "per_share"] = "money"
    total: bool = False
    least_share: float = 0.5
    classes: bool = False
    positive: bool = False


ITEMS = {
    name: msgspec.convert({"statement": statement, **fields}, Item)
    for statement, items in tomllib.loads(Path(__file__).with_name("items.toml").read_text("utf-8")).items()
    for name, fields in items.items()
}
ITEM = pl.Enum(list(ITEMS))


def has_unit(unit: str) -> pl.Expr:
    return pl.col("item").is_in([name for name, item in ITEMS.items() if item.unit == unit])


def _terms() -> pl.DataFrame:
    recipes = [(name, item, text) for name, item in ITEMS.items() for text in item.recipes]
    terms = pl.DataFrame(
        {
            "recipe": recipe,
            "item": name,
            "measure": item.unit,
            "is_balance": item.statement == "balance",
            "total": item.total,
            "classes": item.classes,
            "positive": item.positive,
            "is_fallback": text.startswith("~"),
            "taxonomy": None if term["name"] in ITEMS else _TAXONOMIES[term["prefix"]],
            "name": term["name"],
            "sign": -1.0 if term["sign"] == "-" else 1.0,
            "required": not term["optional"],
            "bit": 1 << place,
        }
        for recipe, (name, item, text) in enumerate(recipes)
        for place, term in enumerate(_TERM.finditer(text))
    )
    return terms.with_columns(
        needs=pl.col("bit").filter("required").sum().over("recipe"),
        uses_items=pl.col("taxonomy").is_null().any().over("recipe"),
    ).cast({"item": ITEM, "recipe": pl.UInt16, "bit": pl.UInt8, "needs": pl.UInt8})


TERMS = _terms()
"""A row for each term of each recipe. Recipes are numbered in order of preference, and `bit` marks a term in one."""


def _variants() -> pl.DataFrame:
    subsets = pl.DataFrame({"present": range(1, 1 << 8)}).cast(pl.UInt8)
    present = pl.col("present")
    filled = TERMS.with_columns(every=pl.col("bit").sum().over("recipe")).join(subsets, how="cross")
    filled = filled.filter(
        present <= pl.col("every"), (present & pl.col("needs")) == pl.col("needs"), (present & pl.col("bit")) > 0
    )
    written = pl.when(pl.col("sign") < 0).then(pl.lit("- ")).otherwise(pl.lit("+ ")) + pl.col("name")
    place = pl.col("is_fallback").cum_sum().over("item")
    return (
        filled.filter((pl.col("sign") > 0).any().over("recipe", "present"))
        .sort("recipe", "present", "bit")
        .group_by("recipe", "present", maintain_order=True)
        .agg(
            pl.col("item", "total", "classes", "positive", "is_fallback").first(),
            concept=written.str.join(" ").str.strip_prefix("+ "),
            is_derived=(pl.len() > 1) | pl.col("taxonomy").is_null().any(),
        )
        .with_columns(meaning=pl.lit(2, pl.UInt64) ** pl.when("is_fallback").then(place % 63 + 1).otherwise(0))
    )


VARIANTS = _variants()
"""Each set of terms that fills a recipe, and the `concept` that its values name as their origin.

`meaning` is one bit: the same for all of an item's own recipes, and another for each stand-in.
"""

HAS_CLASSES = pl.col("item").is_in([name for name, item in ITEMS.items() if item.classes])
LEAST_SHARE = pl.col("item").replace_strict({name: item.least_share for name, item in ITEMS.items()})
