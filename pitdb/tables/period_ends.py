"""The days on which companies really closed their books, for the data sets' dates to snap to."""

import polars as pl

from pitdb.contract.columns import CIK, Column
from pitdb.contract.ordering import join_nearest
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.datasets.facts import FACTS
from pitdb.tables.filings import FILINGS
from pitdb.tables.statements.periods import (
    END,
    IS_PERIODIC_REPORT,
    IS_QUARTER,
    IS_YEAR,
    START,
    nearest_month_end,
)

_DAY = pl.duration(days=1)
_END_OFF_BY = "16d"
_START_OFF_BY = "45d"
"""A start is counted back in whole quarters from a rounded end, so it can be further off."""

PERIOD_ENDS = Table(
    "work.period_ends",
    "The ends of quarters and years that each year's filings name.",
    columns=(CIK, Column("day", pl.Date, "A period's last day."), Column("filing_date", pl.Date, "Its first mention.")),
    key=("cik", "day"),
    dated_by="filing_date",
)


@builds(PERIOD_ENDS, uses=[FACTS, Use(FILINGS, where=lambda _: IS_PERIODIC_REPORT)], yearly=True)
def period_ends(inputs: Inputs) -> pl.LazyFrame:
    """Each company's period ends: of several days around one month end, the one that is named most often."""
    exact = inputs[FACTS].filter(pl.col("has_rounded_dates").is_null())
    periods = exact.group_by("cik", "period_start", "period_end").agg(pl.min("filing_date"), mentions=pl.len())
    periods = periods.filter(IS_QUARTER | IS_YEAR).collect(engine="streaming").lazy()
    reports = inputs[FILINGS].with_columns(mentions=pl.lit(1, pl.UInt32))
    named = pl.concat(
        rows.select("cik", "filing_date", "mentions", day=day)
        for rows, day in ((periods, END), (periods, START - _DAY), (reports, pl.col("report_date")))
    )
    return (
        named.drop_nulls("day")
        .group_by("cik", "day")
        .agg(pl.min("filing_date"), pl.sum("mentions"))
        .with_columns(month=nearest_month_end(pl.col("day")))
        .sort("mentions", "day")
        .unique(["cik", "month"], keep="last")
    )


def with_exact_dates(facts: pl.DataFrame, period_ends: pl.LazyFrame) -> pl.DataFrame:
    """A cover page's date is no period's end, and all that is known is that it came before the filing."""
    is_rounded, is_cover = pl.col("has_rounded_dates"), pl.col("taxonomy") == "dei"
    rounded = facts.filter(is_rounded)
    if rounded.is_empty():
        return facts
    known = period_ends.select("cik", "day").unique().sort("day").collect()
    ends = _nearest(rounded, END, known, _END_OFF_BY)
    starts = _nearest(rounded, START - _DAY, known, _START_OFF_BY)
    snapped = rounded.with_columns(
        period_end=pl.when(is_cover).then(pl.min_horizontal(END, "filing_date")).otherwise(pl.coalesce(ends, END)),
        period_start=pl.coalesce(pl.lit(starts) + _DAY, START),
        has_rounded_dates=is_cover | pl.lit(ends).is_null(),
    )
    return pl.concat([facts.filter(~is_rounded), snapped])


def _nearest(facts: pl.DataFrame, date: pl.Expr, known: pl.DataFrame, within: str) -> pl.Series:
    asked = facts.select("cik", near=date)
    found = join_nearest(asked.drop_nulls().unique().sort("near"), known, "near", "day", by="cik", within=within)
    return asked.join(found, on=["cik", "near"], how="left", maintain_order="left")["day"]
