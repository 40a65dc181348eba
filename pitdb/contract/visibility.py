"""What could be known at an instant. Snapshots and the replay proof share this one definition."""

from collections.abc import Mapping
from datetime import datetime

import polars as pl

SECURITY_HISTORIES = {
    "cik": "issuer_history",
    "name": "name_history",
    "kind": "kind_history",
    "is_primary": "kind_history",
}
"""The tables that have the earlier values of those columns of `security`."""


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


def with_values_of_the_day(securities: pl.LazyFrame, history: pl.LazyFrame, column: str) -> pl.LazyFrame:
    """A snapshot's `security` with a hidden value filled from its history. A null would foretell the change."""
    both = (column, f"{column}_known_at")
    then = (
        history.sort("start_date").group_by("security_id").agg(pl.last(column), pl.last("available_at").alias(both[1]))
    )
    joined = securities.join(then, on="security_id", how="left", suffix="_then", maintain_order="left")
    return joined.with_columns(pl.coalesce(name, f"{name}_then") for name in both).drop("^.*_then$")
