"""Tells whether a tag that should include another does. Many filers tag depreciation alone as the total of D&A."""

import polars as pl
from polars import col

from pitdb.tables.statements.tag_selection import TAGS

_D_AND_A = (
    "DepreciationDepletionAndAmortization",
    "DepreciationAmortizationAndAccretionNet",
    "DepreciationAndAmortization",
)
_IN_COSTS = "CostOfGoodsAndServicesSoldDepreciationAndAmortization"
# Where that is only a little larger than the total, it is itself the total.
_LARGER, _FAR_LARGER = 1.02, 1.3
# A part, the tags that should include it, and the tag for the rest of them.
_PARTS = (
    ("AmortizationOfIntangibleAssets", _D_AND_A, "Depreciation"),
    (_IN_COSTS, _D_AND_A, None),
    ("OperatingLeasesIncomeStatementDepreciationExpenseOnPropertySubjectToOrHeldForLease", _D_AND_A, None),
    *(
        (convertibles, ("LongTermDebtNoncurrent",), None)
        for convertibles in ("ConvertibleDebtNoncurrent", "ConvertibleLongTermNotesPayable", "ConvertibleNotesPayable")
    ),
    ("SeniorNotes", ("UnsecuredDebt",), None),
    (
        "NetIncomeLossAttributableToRedeemableNoncontrollingInterest",
        ("NetIncomeLossAttributableToNoncontrollingInterest",),
        None,
    ),
)


def _tag(concept: str | None, taxonomy: str = "us-gaap") -> int | None:
    return next(iter(TAGS.filter(col.concept.eq_missing(concept), taxonomy=taxonomy)["tag"]), None)


_ROLES = pl.DataFrame(
    [
        (_tag(part, "apart"), role, tag)
        for part, wholes, rest in _PARTS
        for role, concept in (("part", part), *(("whole", whole) for whole in wholes), ("rest", rest))
        if (tag := _tag(concept)) is not None
    ],
    {"apart": TAGS.schema["tag"], "role": pl.Enum(["part", "whole", "rest"]), "tag": TAGS.schema["tag"]},
    orient="row",
)


def with_parts_apart(facts: pl.DataFrame, filings: pl.DataFrame) -> pl.DataFrame:
    """Repeats a part under its `apart:` tag where the total is without it. What a 10-K shows holds for later 10-Qs."""
    figures = (
        facts.join(_ROLES, on="tag")
        .group_by("filing", "context", "apart")
        .agg(
            *(pl.when(col.role == role).then("value").max().alias(role) for role in ("part", "whole", "rest")),
            whole_tag=pl.when(col.role == "whole").then("tag").min(),
        )
        .drop_nulls("part")
    )
    room = (col.whole - col.rest) / col.part
    margin = pl.when(col.apart == _tag(_IN_COSTS, "apart")).then(_FAR_LARGER).otherwise(_LARGER)
    lacks_it = (col.part > col.whole * margin) & (col.whole >= 0) | (room.abs() < 0.25)
    verdict = pl.when(lacks_it).then(1).when((room > 0.75) | (col.part > col.whole)).then(0)
    habits = (
        figures.group_by("filing", "apart", "whole_tag")
        .agg(is_apart=verdict.mean() > 0.5)
        .join(filings.select("filing", "cik", "available_at"), on="filing")
        .sort("available_at", "filing")
        .select("filing", "apart", "whole_tag", col.is_apart.forward_fill().over("cik", "apart", "whole_tag"))
    )
    apart = figures.join(habits, on=["filing", "apart", "whole_tag"], nulls_equal=True).filter(
        col.is_apart | col.whole.is_null()
    )
    return pl.concat([facts, apart.select("filing", "context", tag="apart", value="part")])
