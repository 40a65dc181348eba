"""What could be known at an instant. Snapshots and the replay proof share this one definition."""

from collections.abc import Mapping
from datetime import datetime

import polars as pl


def as_stored_at(rows: pl.LazyFrame, hindsight: Mapping[str, str], instant: datetime) -> pl.LazyFrame:
    """Every version that was public by then, with everything later erased."""
    if "available_at" not in rows.collect_schema():
        return rows
    return rows.filter(pl.col("available_at") <= instant).with_columns(
        pl.when(pl.col(known_at) <= instant).then(pl.col(column)).alias(column)
        for column, known_at in hindsight.items()
    )


def current_at(rows: pl.LazyFrame, hindsight: Mapping[str, str], instant: datetime) -> pl.LazyFrame:
    """The versions that stood at that instant."""
    known = as_stored_at(rows, hindsight, instant)
    return known.filter(pl.col("superseded_at").is_null()) if "superseded_at" in hindsight else known
