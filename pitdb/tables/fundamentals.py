"""Standardized statements in every version, as first filed, and where they were restated."""

import polars as pl

from pitdb.contract.columns import ACCESSION, AVAILABILITY, CIK, PROVENANCE, SUPERSEDED_AT, Column
from pitdb.contract.step import Inputs, Result, System, builds
from pitdb.contract.table import Rule, Table
from pitdb.tables.balance_checks import BALANCE_CHECKS, balance_checks
from pitdb.tables.statement_flags import STATEMENT_FLAGS, statement_flags
from pitdb.tables.statements.count_changes import COUNT_CHANGES, count_changes
from pitdb.tables.statements.derived_periods import derived_periods
from pitdb.tables.statements.excluded_filings import screened
from pitdb.tables.statements.extract_items import read_statements
from pitdb.tables.statements.items import has_unit
from pitdb.tables.statements.public_floats import PUBLIC_FLOATS, public_floats
from pitdb.tables.statements.reported_items import reported_items
from pitdb.tables.statements.restated_splits import RESTATED_SPLITS, restated_splits
from pitdb.tables.statements.revisions import REVISIONS, with_revisions
from pitdb.tables.statements.versions import FIGURE, as_filed, counting_reports, versions_of
from pitdb.tables.xbrl_facts import XBRL_FACTS

ITEM = Column("item", pl.String, "The standard name, such as `revenue`.")
PERIOD_END = Column("period_end", pl.Date, "The period's last day; for `shares_outstanding`, the day of the count.")
UNIT = Column("unit", pl.String, "The filing's reporting currency, that currency per share, or `shares`.")
FIGURE_COLUMNS = (
    Column("period_start", pl.Date, "The period's first day; null for an instant.", nullable=True),
    PERIOD_END,
    Column("fiscal_year", pl.Int32, "The calendar year in which the fiscal year ends.", nullable=True),
    Column("fiscal_quarter", pl.Int8, "The fiscal quarter in which the period ends, 1 to 4.", nullable=True),
    Column("value", pl.Float64, "In whole units."),
    UNIT,
    ACCESSION,
    Column("concept", pl.String, "The tag that the value came from, or the formula."),
    Column("is_derived", pl.Boolean, "Computed from other tags or other periods."),
    Column("is_fallback", pl.Boolean, "The filing lacks the item, and a near equivalent stands in."),
    Column(
        "split_basis_date",
        pl.Date,
        "A share count or an amount per share reflects the splits up to this day, and none after.",
        nullable=True,
    ),
)
_NAMING = (CIK, ITEM, Column("period", pl.String, "`Q`, `FY`, `TTM` or `instant`."))
_DERIVED_FROM = Column(
    "derived_from", pl.String, "For a derived period, the earliest filing among its operands.", nullable=True
)
_MIXED = Column("has_mixed_bases", pl.Boolean, "A TTM whose operands span a restatement or a change of tag.")

FUNDAMENTALS = Table(
    "public.fundamentals",
    "Standardized statement items by company and period, with a row for each version.",
    columns=(
        *_NAMING,
        *FIGURE_COLUMNS,
        _DERIVED_FROM,
        _MIXED,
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
            "share_counts_are_not_derived_across_periods",
            "Share counts are never added or subtracted.",
            pl.col("derived_from").is_null() | (pl.col("unit") != "shares"),
        ),
    ),
)

ORIGINAL_FILINGS = Table(
    "public.original_filings",
    "Each figure of `fundamentals` as it first became public, whatever happened to it later.",
    columns=(*_NAMING, *FIGURE_COLUMNS, _DERIVED_FROM, _MIXED, *AVAILABILITY, *PROVENANCE),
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
    may_shrink=True,
)


@builds(
    FUNDAMENTALS,
    ORIGINAL_FILINGS,
    RESTATEMENTS,
    BALANCE_CHECKS,
    STATEMENT_FLAGS,
    RESTATED_SPLITS,
    COUNT_CHANGES,
    PUBLIC_FLOATS,
    uses=[XBRL_FACTS],
    by="cik",
)
def fundamentals(inputs: Inputs) -> dict[Table | System, Result]:
    """Every version of each standard item for a batch of companies, and the balance check of each filing."""
    statements = screened(read_statements(inputs[XBRL_FACTS]), inputs[XBRL_FACTS])
    reports = counting_reports(reported_items(statements))
    per_share = reports.filter(~has_unit("money") | (pl.col("item") == "net_income"))
    splits = restated_splits(with_revisions(as_filed(per_share)))
    versions = with_revisions(versions_of(reports, derived_periods(reports, splits))).with_columns(
        pl.col("item", "period").cast(pl.String)
    )
    floats = public_floats(inputs[XBRL_FACTS]).collect()
    restated = versions.filter(pl.col("revision") == "restatement", pl.col("period") != "TTM")
    return {
        FUNDAMENTALS: versions,
        ORIGINAL_FILINGS: versions.filter(revision="original"),
        RESTATEMENTS: restated.rename({"value": "new_value"}),
        BALANCE_CHECKS: balance_checks(statements),
        STATEMENT_FLAGS: statement_flags(statements),
        RESTATED_SPLITS: splits,
        COUNT_CHANGES: count_changes(versions, floats),
        PUBLIC_FLOATS: floats,
    }
