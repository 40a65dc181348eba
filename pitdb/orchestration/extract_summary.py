"""What the Dagster UI shows of an extract, beside its row counts."""

from typing import Any

import dagster as dg
import polars as pl

from pitdb.contract.table import Table
from pitdb.orchestration.markdown import as_markdown

_PREVIEW_ROWS = 5
_PREVIEW_FEATURES = 6


def extract_summary(table: Table, rows: pl.LazyFrame) -> dict[str, dg.MetadataValue[Any]]:
    assert table.dated_by
    features, labels = ([each.name for each in table.columns if each.role == role] for role in ("feature", "label"))
    coverage = rows.group_by(year=pl.col(table.dated_by).dt.year()).agg(
        rows=pl.len(),
        stocks=pl.n_unique("security_id"),
        features_filled=_share_filled(features),
        labels_filled=_share_filled(labels),
    )
    preview = rows.select(*table.key, pl.col(*features[:_PREVIEW_FEATURES], labels[0]).round_sig_figs(4))
    return {
        "coverage by year": as_markdown(coverage.sort("year").collect()),
        "preview": as_markdown(preview.tail(_PREVIEW_ROWS).collect()),
    }


def _share_filled(columns: list[str]) -> pl.Expr:
    filled = pl.sum_horizontal(pl.col(columns).count().cast(pl.Int64))
    return (filled / pl.len() / len(columns)).round(2)
