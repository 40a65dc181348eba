"""A dataset is what parsers yield: a source's own rows and keys, typed, before identity and dating."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache, cached_property

import polars as pl

from pitdb.clock.instants import INSTANT
from pitdb.contract.columns import DataType

ORIGIN: dict[str, DataType] = {
    "source": pl.String,
    "endpoint": pl.String,
    "raw_sha256": pl.String,
    "captured_at": INSTANT,
    "symbol_date": pl.Date,
}
"""Added to every parsed row. `symbol_date` is the capture day where a vendor files a whole history under
that day's symbol, and null where the symbol is that of the row's own day."""


@dataclass(frozen=True, eq=False)
class Fold:
    """How a source's repeats of a key are dropped: of each run of equal copies, the first and the last stay."""

    subject: str | None = None
    """The column of the key by which rivals are sought, in batches. Default: its first."""
    keeps_last: bool = True
    """False where no step asks when a value was last seen, so that a refetch changes nothing at all."""
    apart: tuple[pl.Expr, ...] = ()
    """Copies that differ in these are no repeats of each other."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """Parsers may give any column as text, or leave it out. Parsing types it, and logs the rows that it cannot.

    Dates as text are ISO, instants are ISO with a zone, and empty text is null. A parser rejects a row
    by giving its reason in an extra column, `problem`.
    """

    name: str
    _: KW_ONLY
    columns: Mapping[str, DataType]
    key: tuple[str, ...]
    """Names a row in the ingest log and in the fold. A row that lacks one of these is rejected."""
    required: tuple[str, ...] = ()
    dated_by: str | None = None
    """The date whose year a yearly step builds the row in."""
    looks_ahead: bool = False
    """Unless set, a row dated after its capture is rejected."""
    fold: Fold | None = Fold()
    """None for files that are published once, and so fetched once."""
    per_file: Mapping[str, pl.Expr] = field(default_factory=dict)
    """Date columns that say something of a row's whole file, which the fold would hide. They are no part of a value."""

    @cached_property
    def schema(self) -> pl.Schema:
        return pl.Schema({**self.columns, **ORIGIN, **dict.fromkeys(self.per_file, pl.Date)})

    @property
    def family(self) -> str:
        return self.name.partition("-")[0]


@cache
def member_of(family: Dataset, name: str) -> Dataset:
    """A dataset of the same shape whose rows are kept apart, such as one for each of the user's tables."""
    return replace(family, name=f"{family.name}-{name}")


HISTORIES = Dataset(
    "histories",
    columns={
        "symbol": pl.String,
        "dataset": pl.String,
        "first_date": pl.Date,
        "last_date": pl.Date,
        "first_bar": pl.String,  # its day, close and volume as traded, which tell one stock from every other
    },
    key=("symbol", "dataset"),
    dated_by="symbol_date",
    fold=None,
)
"""Made by parsing itself: the days that each file covers under a capture day's symbol, between any long pauses."""

CAPTURES = Dataset(
    "captures",
    columns=dict.fromkeys(("url", "name", "symbol", "identity", "run_id"), pl.String)
    | {"status": pl.Int64, "size": pl.Int64, "ingested_at": INSTANT},
    key=("identity",),
    dated_by="ingested_at",
    fold=None,
)
"""Made by parsing itself: the manifest's entries."""

UNTYPED_ROWS = Dataset(
    "untyped_rows", columns=dict.fromkeys(("dataset", "row_key", "reason"), pl.String), key=("row_key",), fold=None
)
"""Made by parsing itself: the rows that could not take their dataset's types."""

LOG_SCHEMA = pl.Schema(dict.fromkeys(("source", "table_name", "reason", "row_key", "raw_sha256"), pl.String))


def row_key(columns: tuple[str, ...]) -> pl.Expr:
    """`symbol=AAPL date=2020-08-31`."""
    parts = (pl.lit(f"{name}=") + pl.col(name).cast(pl.String) for name in columns)
    return pl.concat_str(parts, separator=" ", ignore_nulls=True).alias("row_key")
