"""Splits as each filing shows them, by restating earlier share counts or EPS. No later filing is needed."""

import polars as pl
from polars import col

from pitdb.contract.columns import ACCESSION, AVAILABILITY, CIK, Column
from pitdb.contract.table import Table
from pitdb.datasets.split_ratios import log_size, usual_ratio

RESTATED_SPLITS = Table(
    "public.restated_splits",
    "The first filing whose figures per share reflect each split or stock dividend.",
    columns=(
        CIK,
        ACCESSION,
        Column("filing_date", pl.Date, "The filing's official date."),
        Column("ratio", pl.Float64, "New shares for each old one."),
        *AVAILABILITY,
    ),
    key=("cik", "available_at"),
    dated_by="filing_date",
)

_ROUNDED_COUNTS, _ROUNDED_EPS = 0.01, 0.06
_SMALLEST_LOG_SIZE = 0.015


def restated_ratio() -> pl.Expr:
    """The ratio behind a version whose `revision` is `split`. Null for EPS that fits no usual one."""
    factor = col.value / col.old_value
    of_counts = pl.coalesce(usual_ratio(factor, _ROUNDED_COUNTS), factor.round(2))
    return pl.when(col.unit == "shares").then(of_counts).otherwise(usual_ratio(1 / factor, _ROUNDED_EPS))


def restated_splits(versions: pl.DataFrame) -> pl.DataFrame:
    """Each split once, although a year of filings restate for it: a figure from before it only catches up."""
    is_count = col.unit == "shares"
    changes = (
        versions.filter(revision="split")
        .select(*RESTATED_SPLITS.schema.keys() - {"ratio"}, "old_at", ratio=restated_ratio(), is_count=is_count)
        .filter(col.ratio.is_finite(), col.ratio > 0)
        .sort("available_at", ~col.is_count, -col.old_at.dt.epoch(), "ratio")
    )
    found = [changes.clear()]
    while changes.height:
        found.append(first := changes.unique("cik", keep="first", maintain_order=True))
        known = first.select("cik", split_at="available_at", split="ratio")
        rest = pl.when(col.old_at < col.split_at).then(col.ratio / col.split).otherwise("ratio")
        # Cents are too coarse to tell a second split from what is left of the first.
        is_telling = log_size(col.ratio) > pl.when("is_count").then(_SMALLEST_LOG_SIZE).otherwise(0.3)
        changes = (
            changes.join(known, on="cik", maintain_order="left")
            .with_columns(ratio=rest)
            .filter(col.available_at > col.split_at, is_telling)
            .select(changes.columns)
        )
    return pl.concat(found)
