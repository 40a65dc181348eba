"""A table is declared once. Its checks, asset, views and dictionary page all come from the declaration."""

from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import polars as pl

from pitdb.clock.instants import is_before_day
from pitdb.contract.columns import Column

WORK_SCHEMA = "work"
"""Holds what steps hand to each other. It is checked like the rest, but users never see it."""
CUSTOM_SCHEMA = "custom"


@dataclass(frozen=True, eq=False)
class Rule:
    """A condition that every row must meet. Null counts as met; nullability is the column's business."""

    name: str
    description: str
    holds: pl.Expr


@dataclass(frozen=True, eq=False)
class Table:
    full_name: str
    description: str
    _: KW_ONLY
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    """Unique, and the order in which rows are stored. A table with revisions ends it in `available_at`."""
    dated_by: str | None = None
    """The date or instant whose year picks a row's file. Without it, the table is one file."""
    measures: str | None = None
    """The date that a row describes, before which it cannot be public."""
    rules: tuple[Rule, ...] = ()
    may_shrink: bool = False
    """True for logs and lists of problems, which the release gates let shrink."""
    for_readers: bool = False
    """A work table that goes with each release, unseen by users, for what is computed on read."""

    @property
    def schema_name(self) -> str:
        return self.full_name.partition(".")[0]

    @property
    def name(self) -> str:
        return self.full_name.partition(".")[2]

    @cached_property
    def schema(self) -> pl.Schema:
        return pl.Schema({column.name: column.dtype for column in self.columns})

    @cached_property
    def hindsight(self) -> dict[str, str]:
        return {column.name: column.known_at for column in self.columns if column.known_at}

    @cached_property
    def all_rules(self) -> tuple[Rule, ...]:
        if self.measures is None:
            return self.rules
        never_early = Rule(
            "never_available_before_what_it_measures",
            f"No row is public before its `{self.measures}`.",
            ~is_before_day(pl.col("available_at"), pl.col(self.measures)),
        )
        return (never_early, *self.rules)

    def empty(self) -> pl.DataFrame:
        return pl.DataFrame(schema=self.schema)
