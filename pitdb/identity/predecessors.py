"""A new holding company's past: what the earlier CIKs of its stock filed."""

from collections.abc import Sequence

import polars as pl
from polars import col


def predecessors(issuer_history: pl.LazyFrame) -> pl.LazyFrame:
    """Each `cik` that a stock has left, with each `successor` and the day on which that `took_over`."""
    links = issuer_history.select("security_id", "cik", "start_date")
    pairs = links.join(links, on="security_id", suffix="_later").filter(col.start_date < col.start_date_later)
    return pairs.group_by("cik", successor="cik_later").agg(took_over=col.start_date_later.min())


def with_inherited(rows: pl.LazyFrame, issuer_history: pl.LazyFrame, day: str, key: Sequence[str] = ()) -> pl.LazyFrame:
    """The rows, and under each successor's CIK a copy of its predecessors' rows whose `day` is before it took over.

    With a `key`, a copy is superseded when the successor reports the same figure.
    """
    pairs = predecessors(issuer_history).collect()
    if pairs.is_empty():
        return rows
    copies = rows.join(pairs.lazy(), on="cik").filter(col(day) < col.took_over).with_columns(cik="successor")
    if key:
        heirs = rows.filter(col.cik.is_in(pairs["successor"].implode()))
        own = heirs.group_by("cik", *key).agg(own_at=col.available_at.min())
        copies = (
            copies.join(own, on=["cik", *key], how="left")
            .filter((col.available_at < col.own_at).fill_null(True))
            .with_columns(superseded_at=pl.min_horizontal("superseded_at", "own_at"))
        )
    return pl.concat([rows, copies.select(rows.collect_schema().names())])
