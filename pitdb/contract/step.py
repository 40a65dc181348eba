"""A step is a pure function from declared inputs to tables. It sees nothing that it did not declare."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from datetime import date
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import polars as pl

from pitdb.contract.dataset import Dataset
from pitdb.contract.load import Load
from pitdb.contract.table import Table
from pitdb.contract.years import FIRST_YEAR, UNDATED
from pitdb.settings import Settings


class System(Enum):
    """Inputs that the platform itself keeps."""

    LOG = "log"
    COUNTS = "counts"
    ID_LEDGER = "id_ledger"
    """A step that uses it may also return rows under it, which are appended."""


Input = Dataset | Table | System


@dataclass(frozen=True, eq=False)
class Use:
    """The part of an input that a step sees, and so the only part whose change makes the step run again."""

    input: Input
    _: KW_ONLY
    back: int = 0
    ahead: int = 0
    """With `back`, the years around its own that a yearly step sees."""
    during: tuple[str, str] | None = None
    """For spans: their first and last day. Only those that touch the years are seen, and a later end reads as null."""
    known_by_then: bool = False
    """Everything is erased that became public after the step's `horizon`."""
    premise: bool = False
    """The replay proof does not erase it: it dates or places rows, or restores what the market knew at the time."""
    where: Callable[[int], pl.Expr] | None = None
    """Picks the rows that are seen, given the year."""
    columns: tuple[str, ...] | None = None
    on: str | None = None
    """In a step that goes by entity: the column by which a batch of the first input finds its rows in this one."""

    def years(self, year: int) -> range | None:
        """The years that a year sees. None, for all, if the step is not yearly."""
        return None if year == UNDATED else range(year - self.back, year + self.ahead + 1)

    def narrowed(self, rows: pl.LazyFrame, year: int, last_day: date | None = None) -> pl.LazyFrame:
        """The spans, rows and columns that the year sees. A span is cut at `last_day`, or at the end of the years."""
        if self.during and year != UNDATED:
            first = date.min if year - self.back <= FIRST_YEAR else date(year - self.back, 1, 1)
            (start, end), last = map(pl.col, self.during), last_day or date(year + self.ahead, 12, 31)
            touching = rows.filter(start.fill_null(first) <= last, end.fill_null(last) >= first)
            rows = touching.with_columns(pl.when(end <= last).then(end))
        if self.where:
            rows = rows.filter(self.where(year))
        return rows.select(self.columns) if self.columns else rows


@dataclass(frozen=True)
class Inputs:
    """`inputs[PRICES]` is a lazy frame of the declared years, for one batch of entities."""

    frames: Mapping[Input, pl.LazyFrame]
    year: int
    tables: tuple[str, ...] = ()
    """The names of the tables that are being built."""

    def __getitem__(self, wanted: Input) -> pl.LazyFrame:
        return self.frames[wanted]

    def load(self, dataset: Dataset) -> Load:
        return Load(self[dataset].collect(), dataset.key, tuple(dataset.columns))


Result = Load | pl.DataFrame | pl.LazyFrame
Build = Callable[[Inputs], Result | Mapping[Table | System, Result]]


class OwnData(NamedTuple):
    """What a home's user has imported under names of their own."""

    tables: tuple[Table, ...] = ()
    indexes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Step:
    build: Build
    tables: tuple[Table, ...]
    uses: tuple[Use, ...]
    loads: Mapping[Table, Dataset | Table]
    yearly: bool
    by: str | None
    horizon: Callable[[], pl.Expr] | None
    configure: "Callable[[Settings, Path, OwnData], Step] | None" = None
    """Gives the step as a home's settings extend it. Its tables may gain columns."""
    may_use: tuple[Table, ...] = ()
    """The inputs that it may gain. With any, it may gain the home's custom tables too."""
    version: str = ""
    """Stands in the code's version for whatever the settings added."""

    @property
    def name(self) -> str:
        return self.build.__name__

    @property
    def is_partitioned(self) -> bool:
        """Whether its year files change one at a time."""
        return self.yearly or bool(self.by and self.tables[0].dated_by)


def builds(
    *tables: Table,
    loads: Dataset | Table | Mapping[Table, Dataset] | None = None,
    uses: Iterable[Use | Input] = (),
    yearly: bool = False,
    by: str | None = None,
    horizon: Callable[[], pl.Expr] | None = None,
) -> Callable[[Build], Step]:
    """Declares the function that builds the tables. With several, it returns a mapping from table to rows.

    `loads` names the dataset whose rows a table must account for, by returning a `Load`. It may name a work table
    that has loaded the dataset, and users then see one account of both steps.

    A `yearly` step is called for each year in which its first input has rows, and the rows dated in that year are
    kept. Its `horizon` finds, in that input, the last instant that matters to it; the default is the year's end.

    A step that goes `by` an entity, such as `cik`, is called for bounded batches of the entities whose inputs
    changed. Its tables' keys begin with that column. An input without it is seen whole, unless it says `on`.

    Any other step is called once, so it should see little of the large tables.
    """
    loaded = {tables[0]: loads} if isinstance(loads, Dataset | Table) else dict(loads or {})
    declared = tuple(used if isinstance(used, Use) else Use(used) for used in (*loaded.values(), *uses))
    return lambda build: Step(build, tables, declared, loaded, yearly, by, horizon)
