"""Statements are worked out company by company, so a year of the whole market need not be in memory at once."""

import polars as pl

_ROWS_AT_ONCE = 400_000


def company_batches(rows: pl.LazyFrame) -> list[pl.LazyFrame]:
    """At least one. Each is a range of CIKs, so that a scan of files in that order skips the others."""
    sizes = rows.group_by("cik").len().sort("cik").collect()
    batches = sizes.group_by(pl.col("len").cum_sum() // _ROWS_AT_ONCE, maintain_order=True)
    ranges = batches.agg(first=pl.min("cik"), last=pl.max("cik")).select("first", "last")
    return [rows.filter(pl.col("cik").is_between(first, last)) for first, last in ranges.iter_rows()] or [rows]
