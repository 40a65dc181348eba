"""An index's members as the rows of `INDEX_RECORDS`, from any source."""

from datetime import date

import polars as pl


def changes_of(index: str, moves: pl.DataFrame, complete_until: date | None = None) -> pl.DataFrame:
    """From a log of `symbol`, `date` and `record`, which is complete from its first day to its last, or to a later."""
    day = pl.col("date")
    return moves.with_columns(
        index_name=pl.lit(index), complete_from=day.min(), complete_until=complete_until or day.max()
    )


def lists_of(index: str, members: pl.DataFrame) -> pl.DataFrame:
    """From `symbol` and `date`, where each date has all its members."""
    return members.with_columns(index_name=pl.lit(index), record=pl.lit("listed"))
