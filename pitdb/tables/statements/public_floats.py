"""The public float on each 10-K's cover: a witness to market equity that needs no price and no share count."""

import polars as pl
from polars import col

from pitdb.contract.columns import AVAILABILITY, CIK, Column
from pitdb.contract.table import Table

PUBLIC_FLOATS = Table(
    "work.public_floats",
    "The market value of the shares that no affiliate held, as first filed.",
    columns=(
        CIK,
        Column("date", pl.Date, "The day of the valuation, as a rule the last of the second fiscal quarter."),
        Column("dollars", pl.Float64, "The value."),
        *AVAILABILITY,
    ),
    key=("cik", "date"),
    dated_by="date",
    measures="date",
)


def public_floats(facts: pl.LazyFrame) -> pl.LazyFrame:
    return (
        facts.filter(col.concept == "EntityPublicFloat", col.unit == "USD", col.value > 0)
        .sort("available_at", -col.value, "available_rule")
        .unique(["cik", "period_end"], keep="first")
        .rename({"period_end": "date", "value": "dollars"})
    )
