"""Splits as filings reveal them: the share count jumps, and earlier counts and EPS are restated by that ratio."""

import math

import polars as pl
from polars import col

from pitdb.contract.columns import CIK, RAW_SHA256, Column, optional
from pitdb.contract.ordering import continues
from pitdb.contract.table import Table
from pitdb.datasets.split_ratios import log_size
from pitdb.tables.statements.restated_splits import restated_ratio
from pitdb.tables.statements.revisions import LARGEST_SPLIT_RATIO

CHANGE_COLUMNS = (
    Column("start_date", pl.Date, "The day of the earlier count."),
    Column("end_date", pl.Date, "The day of the later count."),
    Column("growth", pl.Float64, "The later count over the earlier."),
    Column("split", pl.Float64, "The ratio of the split between them; 1 if there was none."),
    optional("float_date", "The day of the public float that was filed with the later count.", pl.Date),
    optional("float_price", "That float over that count."),
    RAW_SHA256,
)

COUNT_CHANGES = Table(
    "work.count_changes",
    "Each two successive share counts of a company. Later filings tell whether a split fell between them.",
    columns=(CIK, *CHANGE_COLUMNS),
    key=("cik", "start_date"),
)

# A filing may restate for a split that is only declared, and a cover page may count one a quarter late.
_RESTATED_WITHIN = pl.duration(days=200)
_SMALLEST_JUMP = 0.015
_LARGEST_MISFIT = 0.4
_JUMP = ("cik", "start_date")


def count_changes(versions: pl.DataFrame, floats: pl.DataFrame) -> pl.DataFrame:
    """The changes, from the versions of a batch of companies' figures and from their floats."""
    filing = ["cik", "accession"]
    of_filings = floats.sort("date").unique(filing, keep="last").select(*filing, "date", "dollars")
    counts = (
        versions.filter(item="shares_outstanding")
        .join(of_filings, on=filing, how="left")
        .sort("cik", "split_basis_date", "available_at", "period_end")
        .filter(~continues(["cik", "split_basis_date"]))
    )
    changes = counts.select(
        "cik",
        "raw_sha256",
        "available_at",
        start_date=pl.when(continues(["cik"])).then(col.split_basis_date.shift()),
        float_date="date",
        float_price=col.dollars / col.value,
        end_date="split_basis_date",
        growth=col.value / col.value.shift(),
    ).drop_nulls("start_date")
    jumps = changes.filter(log_size(col.growth) > _SMALLEST_JUMP)
    return changes.join(_restated(jumps, versions), on=_JUMP, how="left").with_columns(col.split.fill_null(1.0))


def _restated(jumps: pl.DataFrame, versions: pl.DataFrame) -> pl.DataFrame:
    """The jumps that a restatement of about that time bears out, with its ratio."""
    restatements = versions.filter(revision="split").select(
        "cik", "old_at", is_count=col.unit == "shares", new_at="available_at", split=restated_ratio()
    )
    misfit = log_size(col.growth / col.split)
    return (
        jumps.join(restatements.filter(log_size(col.split) < math.log(LARGEST_SPLIT_RATIO)), on="cik")
        .filter(
            col.old_at < col.available_at,
            (col.new_at - col.available_at).abs() < _RESTATED_WITHIN,
            misfit < (log_size(col.split) / 3).clip(upper_bound=_LARGEST_MISFIT),
        )
        .sort(~col.is_count, misfit, "split")
        .unique(_JUMP, keep="first")
        .select(*_JUMP, "split")
    )
