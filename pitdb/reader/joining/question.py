"""What a join is asked, and what its kinds of answer share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

import polars as pl

from pitdb.errors import UsageError, suggest
from pitdb.reader.stored import Stored

ROW, AT, SUBJECT = "_pitdb_row", "_pitdb_at", "_pitdb_subject"
_DURATION = re.compile(r"(\d+(d|w|mo|q|y))+")


@dataclass(frozen=True)
class Question:
    stored: Stored
    table: str
    subject: str | None
    """`security_id` or `cik`. None for a table of the whole market, whose rows all have the subject 0."""
    asked: pl.DataFrame
    """`ROW`, `AT` and `SUBJECT`, in the order of `AT`."""
    items: Sequence[str] | None
    period: str | None
    max_age: str | None

    def history(self) -> pl.LazyFrame:
        """Every version about the subjects that are asked for."""
        rows = self.stored.history(self.table)
        if self.subject is None:
            return rows.with_columns(pl.lit(0, pl.Int64).alias(SUBJECT))
        is_asked = pl.col(self.subject).is_in(self.asked[SUBJECT].unique().implode())
        return rows.filter(is_asked).with_columns(pl.col(self.subject).alias(SUBJECT))

    def named_items(self, column: str, example: str) -> list[str]:
        """The items, which must be values of that column."""
        if not self.items:
            raise UsageError(f"Say which items to join, such as items=[{example!r}].")
        rows = self.stored.history(self.table)
        for item in self.items:
            if rows.filter(pl.col(column) == item).head(1).collect().is_empty():
                known = rows.select(pl.col(column).unique()).collect().to_series()
                raise UsageError(f"{self.table} has no {column} {item!r} in this release.{suggest(item, known)}")
        return list(dict.fromkeys(self.items))

    def chosen(self, columns: Sequence[str]) -> Sequence[str]:
        """The items, which must be among the columns, or else all of those."""
        for item in set(self.items or ()) - set(columns):
            raise UsageError(f"{self.table} has no column {item!r}.{suggest(item, columns)}")
        return self.items or columns


def as_duration(age: timedelta | str | None) -> str | None:
    if isinstance(age, timedelta):
        age = f"{age.days}d"
    if age is not None and not (isinstance(age, str) and _DURATION.fullmatch(age)):
        raise UsageError(f"max_age must be a timedelta, or text like '120d' or '6mo', not {age!r}.")
    return age


def in_row_order(found: pl.LazyFrame, *columns: pl.Expr | str) -> pl.DataFrame:
    return found.select(ROW, *columns).sort(ROW).drop(ROW).collect()
