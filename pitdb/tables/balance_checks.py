"""Whether each filing's balance sheet balances. The step of `fundamentals` builds it."""

import polars as pl

from pitdb.contract.columns import ACCESSION, CIK, VERSION_COLUMNS, Column
from pitdb.contract.load import supersede
from pitdb.contract.ordering import without_repeats
from pitdb.contract.table import Rule, Table
from pitdb.tables.statements.balance_identity import STATUSES, reconcile
from pitdb.tables.statements.extract_items import Statements

BALANCE_CHECKS = Table(
    "public.balance_checks",
    "Whether assets equal liabilities plus equity on the latest balance sheet of each filing.",
    columns=(
        CIK,
        ACCESSION,
        Column("form", pl.String, "The filing's form type.", nullable=True),
        Column("filing_date", pl.Date, "The filing's official date."),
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
        *VERSION_COLUMNS,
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


def balance_checks(statements: Statements) -> pl.DataFrame:
    """Each filing's verdict, with a new version where the SEC's edit of the filing changed it."""
    filing = ("cik", "accession")
    return supersede(without_repeats(reconcile(statements), filing, ("status", "reason", "difference")), filing)
