"""A step is a pure function from declared inputs to tables. It sees nothing that it did not declare."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from enum import Enum
from pathlib import Path

import polars as pl

from pitdb.contract.dataset import Dataset
from pitdb.contract.load import Load
from pitdb.contract.table import Table
from pitdb.settings import Settings


class Books(Enum):
    """What the platform itself keeps."""

    MANIFEST = "manifest"
    LOG = "log"
    COUNTS = "counts"
    ID_LEDGER = "id_ledger"
    """A step that uses it may also return rows under it, which are appended."""


Input = Dataset | Table | Books


@dataclass(frozen=True)
class Use:
    """The part of an input that one year of a yearly step sees, and so the part that can make it stale."""

    input: Input
    _: KW_ONLY
    back: int = 0
    ahead: int = 0
    during: tuple[str, str] | None = None
    """For an undated table of spans: its first and last day. Only spans that touch the years are seen,
    and an end beyond them reads as null."""
    columns: tuple[str, ...] | None = None
    """For an undated table: the only columns that are seen."""
    known_by_then: bool = False
    """For an undated table: only the rows that were public by the year's end are seen."""

    @property
    def narrows(self) -> bool:
        return bool(self.during or self.columns or self.known_by_then)


@dataclass(frozen=True)
class Inputs:
    """`inputs[PRICES]` is a lazy frame of the declared years."""

    frames: Mapping[Input, pl.LazyFrame]
    year: int
    tables: tuple[str, ...] = ()
    """The names of the tables that are being built."""

    def __getitem__(self, wanted: Input) -> pl.LazyFrame:
        return self.frames[wanted]

    def load(self, dataset: Dataset) -> Load:
        return Load(self[dataset].collect(), dataset.key)


Result = Load | pl.DataFrame | pl.LazyFrame
Build = Callable[[Inputs], Result | Mapping[Table | Books, Result]]


@dataclass(frozen=True, eq=False)
class Step:
    build: Build
    tables: tuple[Table, ...]
    uses: tuple[Use, ...]
    loads: Mapping[Table, Dataset]
    yearly: bool
    refiles: bool
    configure: "Callable[[Settings, Path], Step] | None" = None
    """Gives the step as a home's settings extend it: the same inputs, and tables with more columns."""
    version: str = ""
    """Stands in the fingerprint for whatever the settings added."""

    @property
    def name(self) -> str:
        return self.build.__name__


def builds(
    *tables: Table,
    loads: Dataset | Mapping[Table, Dataset] | None = None,
    uses: Iterable[Use | Input] = (),
    yearly: bool = False,
    refiles: bool = False,
) -> Callable[[Build], Step]:
    """Declares the function that builds the tables. With several, it returns a mapping from table to rows.

    `loads` names the dataset whose rows a table must account for, by returning a `Load`. A yearly step is
    called once for each year in which that dataset has rows (without one, its first input), and only the
    rows dated in that year are kept. Any other step is called once, so it should not read the large tables.

    A yearly step that `refiles` keeps all its rows, and files each under its own year. That turns rows by
    filing year into rows by period year, so that a new filing makes only the periods in it stale. It is
    for work tables, since a key is checked within one call only.
    """
    loaded = {tables[0]: loads} if isinstance(loads, Dataset) else dict(loads or {})
    declared = tuple(each if isinstance(each, Use) else Use(each) for each in (*loaded.values(), *uses))
    return lambda build: Step(build, tables, declared, loaded, yearly, refiles)
