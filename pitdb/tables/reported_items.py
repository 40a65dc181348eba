"""What each filing says on its own: its items, and whether its balance sheet balances."""

from datetime import date

import polars as pl

from pitdb.contract.columns import ACCESSION, AVAILABILITY, CIK, PROVENANCE, SUPERSEDED_AT, Column
from pitdb.contract.load import supersede
from pitdb.contract.ordering import continues
from pitdb.contract.step import Books, Inputs, Use, builds
from pitdb.contract.table import Rule, Table
from pitdb.tables.statements.balance_identity import STATUSES, reconcile
from pitdb.tables.statements.batches import company_batches
from pitdb.tables.statements.excluded_filings import screened
from pitdb.tables.statements.extract_items import Statements, read_statements, unit_of_item
from pitdb.tables.statements.items import has_unit
from pitdb.tables.statements.periods import IS_PERIODIC_REPORT
from pitdb.tables.statements.share_counts import COVER_COUNT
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
_FORM = Column("form", pl.String, "The filing's form type.", nullable=True)
_FILING_DATE = Column("filing_date", pl.Date, "The filing's official date.")
_MAY_RECAST = "^([68]-K|Other)"
"""Companyfacts calls some 8-Ks "Other"."""
_REPORT = ("cik", "accession", "item", "period_start", "period_end")

REPORTED_ITEMS = Table(
    "work.reported_items",
    "Each item as each filing gives it, for every period that the filing covers.",
    columns=(
        CIK,
        ITEM,
        *FIGURE_COLUMNS,
        Column("opens", pl.Date, "The month end nearest to the period's start.", nullable=True),
        Column("closes", pl.Date, "The month end nearest to its end."),
        Column("is_in_passing", pl.Boolean, "The filing gives few items for the period, as a note does."),
        Column("is_prospectus", pl.Boolean, "From a filing that may fill a gap, but overrides nothing."),
        _FILING_DATE,
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=(*_REPORT, "available_at"),
    dated_by="closes",
)

BALANCE_CHECKS = Table(
    "public.balance_checks",
    "Whether assets equal liabilities plus equity on the latest balance sheet of each filing.",
    columns=(
        CIK,
        ACCESSION,
        _FORM,
        _FILING_DATE,
        Column("period_end", pl.Date, "The balance sheet's date.", nullable=True),
        Column("status", pl.String, f"One of {', '.join(STATUSES)}."),
        Column("reason", pl.String, "Why it does not reconcile.", nullable=True),
        Column("difference", pl.Float64, "Assets less what they were compared with.", nullable=True),
        Column("assets", pl.Float64, "Total assets.", nullable=True),
        Column("liabilities", pl.Float64, "Total liabilities, if the filing reports them.", nullable=True),
        Column("total_equity", pl.Float64, "Equity with noncontrolling interests.", nullable=True),
        Column("temporary_equity", pl.Float64, "Redeemable stock and interests.", nullable=True),
        Column("unit", pl.String, "The filing's reporting currency.", nullable=True),
        Column("left_out", pl.String, "Why `fundamentals` does not use the filing.", nullable=True),
        *AVAILABILITY,
        SUPERSEDED_AT,
        *PROVENANCE,
    ),
    key=("cik", "accession", "available_at"),
    dated_by="filing_date",
    measures="period_end",
    rules=(
        Rule(
            "every_failure_has_a_reason",
            "A filing has a reason unless it reconciles.",
            (pl.col("status") == "reconciles") == pl.col("reason").is_null(),
        ),
    ),
)


@builds(REPORTED_ITEMS, BALANCE_CHECKS, uses=[Use(XBRL_FACTS, back=1)], yearly=True, refiles=True)
def reported_items(inputs: Inputs) -> dict[Table | Books, pl.DataFrame]:
    batches = [_read(facts, inputs.year) for facts in company_batches(inputs[XBRL_FACTS])]
    reports, checks = map(pl.concat, zip(*batches, strict=True))
    return {REPORTED_ITEMS: reports, BALANCE_CHECKS: checks}


def _read(facts: pl.LazyFrame, year: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    of_the_year = facts.filter(pl.col("filing_date").is_between(date(year, 1, 1), date(year, 12, 31)))
    statements = screened(read_statements(of_the_year), facts)
    checks = _without_repeats(reconcile(statements), ("cik", "accession"), ("status", "reason", "difference"))
    return _reports(statements).select(REPORTED_ITEMS.schema.names()), supersede(checks, ("cik", "accession"))


def _reports(statements: Statements) -> pl.DataFrame:
    filings = statements.filings.filter(pl.col("left_out").is_null()).with_columns(
        is_prospectus=~(IS_PERIODIC_REPORT | pl.col("form").str.contains(_MAY_RECAST).fill_null(False))
    )
    # Statements are adjusted for splits up to the day they are issued. The cover's count is not.
    basis = pl.when(pl.col("concept") == COVER_COUNT).then("period_end").when(~has_unit("money")).then("filing_date")
    rows = statements.items.join(filings, on="filing").with_columns(
        pl.col("item").cast(pl.String),
        pl.col("is_in_passing").fill_null(False),
        unit=unit_of_item(),
        split_basis_date=basis,
    )
    is_edited = pl.col("accession").is_in(filings.filter(pl.col("accession").is_duplicated())["accession"].implode())
    return pl.concat([rows.filter(~is_edited), _without_repeats(rows.filter(is_edited), _REPORT, ("value",))])


def _without_repeats(rows: pl.DataFrame, key: tuple[str, ...], values: tuple[str, ...]) -> pl.DataFrame:
    """The SEC's edit of a filing is news only where it changed something."""
    return rows.sort(*key, "available_at").filter(~continues([*key, *values]))
