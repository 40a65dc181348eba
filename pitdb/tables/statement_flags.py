"""The figures that a filing's own statements refute. The step of `fundamentals` builds it."""

import polars as pl

from pitdb.contract.columns import ACCESSION, AVAILABILITY, CIK, PROVENANCE, Column, optional
from pitdb.contract.table import Table
from pitdb.tables.statements.extract_items import Statements

STATEMENT_FLAGS = Table(
    "public.statement_flags",
    "Figures that fail a check against the rest of their filing, and so are in no other table but `xbrl_facts`.",
    columns=(
        CIK,
        ACCESSION,
        Column("item", pl.String, "The standard name."),
        optional("period_start", "The period's first day; null for an instant.", pl.Date),
        Column("period_end", pl.Date, "The period's last day."),
        Column("value", pl.Float64, "As filed."),
        Column("concept", pl.String, "The tag that the value came from, or the formula."),
        Column("reason", pl.String, "The check that it fails."),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=("cik", "accession", "item", "period_start", "period_end", "available_at"),
    dated_by="period_end",
)


def statement_flags(statements: Statements) -> pl.DataFrame:
    rows = statements.failures.join(statements.filings, on="filing").rename({"failure": "reason"})
    return rows.with_columns(pl.col("item").cast(pl.String)).sort("concept").unique(STATEMENT_FLAGS.key, keep="first")
