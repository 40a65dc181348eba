"""Standardized statements in every version, as first filed, and where they were restated."""

import polars as pl

from pitdb.contract.columns import ACCESSION, AVAILABILITY, CIK, PROVENANCE, SUPERSEDED_AT, Column
from pitdb.contract.step import Books, Inputs, Use, builds
from pitdb.contract.table import Rule, Table
from pitdb.tables.reported_items import FIGURE_COLUMNS, ITEM, PERIOD_END, REPORTED_ITEMS, UNIT
from pitdb.tables.statements.batches import company_batches
from pitdb.tables.statements.revisions import REVISIONS, with_revisions
from pitdb.tables.statements.versions import FIGURE, versions_of

_NAMING = (CIK, ITEM, Column("period", pl.String, "`Q`, `FY`, `TTM` or `instant`."))
_DERIVED_FROM = Column(
    "derived_from", pl.String, "For a derived period, the earliest filing among its operands.", nullable=True
)

FUNDAMENTALS = Table(
    "public.fundamentals",
    "Standardized statement items by company and period, with a row for each version.",
    columns=(
        *_NAMING,
        *FIGURE_COLUMNS,
        _DERIVED_FROM,
        Column("revision", pl.String, f"Why this version exists: {', '.join(REVISIONS)}."),
        *AVAILABILITY,
        SUPERSEDED_AT,
        *PROVENANCE,
    ),
    key=(*FIGURE, "available_at"),
    dated_by="period_end",
    measures="period_end",
    rules=(
        Rule(
            "only_money_is_derived_across_periods",
            "Share counts and amounts per share are never added or subtracted.",
            pl.col("derived_from").is_null() | ~pl.col("unit").str.ends_with("shares"),
        ),
    ),
)

ORIGINAL_FILINGS = Table(
    "public.original_filings",
    "Each figure of `fundamentals` as it first became public, whatever happened to it later.",
    columns=(*_NAMING, *FIGURE_COLUMNS, _DERIVED_FROM, *AVAILABILITY, *PROVENANCE),
    key=FIGURE,
    dated_by="period_end",
    measures="period_end",
)

RESTATEMENTS = Table(
    "public.restatements",
    "Each time that a filing changed an earlier figure, other than for a split or by rounding.",
    columns=(
        *_NAMING,
        PERIOD_END,
        Column("old_value", pl.Float64, "The figure that stood until then."),
        Column("new_value", pl.Float64, "The figure that replaced it."),
        UNIT,
        Column("old_accession", pl.String, "The filing of the old figure."),
        ACCESSION,
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=(*FIGURE, "available_at"),
    dated_by="period_end",
    measures="period_end",
)


@builds(FUNDAMENTALS, ORIGINAL_FILINGS, RESTATEMENTS, uses=[Use(REPORTED_ITEMS, back=2)], yearly=True)
def fundamentals(inputs: Inputs) -> dict[Table | Books, pl.DataFrame]:
    """A trailing year needs the year before, and that year's basis shows in what it says of the one before it."""
    kept = [*FUNDAMENTALS.schema, "old_value", "old_accession"]
    batches = company_batches(inputs[REPORTED_ITEMS])
    versions = pl.concat(with_revisions(versions_of(batch, inputs.year)).select(kept) for batch in batches)
    versions = versions.with_columns(pl.col("item").cast(pl.String))
    restated = versions.filter(pl.col("revision") == "restatement", pl.col("period") != "TTM")
    return {
        FUNDAMENTALS: versions,
        ORIGINAL_FILINGS: versions.filter(revision="original"),
        RESTATEMENTS: restated.rename({"value": "new_value"}),
    }
