"""For series that are downloaded whole, and carry no vintage."""

from collections.abc import Sequence

import polars as pl


def with_outdated(rows: pl.DataFrame, series: Sequence[str]) -> pl.DataFrame:
    """Marks the rows whose date was already seen in a file that reaches further.

    An old download that is imported late must not pass for a revision.
    """
    reach = pl.col("file_ends_on")
    ordered = rows.sort("captured_at", reach, descending=[False, True], maintain_order=True)
    return ordered.with_columns(is_outdated=reach < reach.cum_max().over(*series, "date"))
