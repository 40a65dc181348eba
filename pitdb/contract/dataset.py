"""A dataset is what parsers yield: a source's own rows and keys, typed, before identity and dating."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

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
class Dataset:
    """Parsers may give any column as text, or leave it out. Parsing types it, and logs the rows that it cannot.

    Dates as text are ISO, instants are ISO with a zone, and empty text is null. A parser rejects a row
    by giving its reason in an extra column, `problem`.
    """

    name: str
    _: KW_ONLY
    columns: Mapping[str, DataType]
    key: tuple[str, ...]
    """Names a row in the ingest log. A row that lacks one of these is rejected."""
    required: tuple[str, ...] = ()
    dated_by: str | None = None
    """The date whose year a yearly step builds the row in."""
    looks_ahead: bool = False
    """Unless set, a row dated after its capture is rejected."""
    skip_repeats_of: str | None = None
    """A column such as `cik`. A company's year that a refetch merely repeats is counted as duplicates, unread,
    so that one new filing does not make every year stale."""

    @cached_property
    def schema(self) -> pl.Schema:
        return pl.Schema({**self.columns, **ORIGIN})


HISTORIES = Dataset(
    "histories",
    columns={
        "symbol": pl.String,
        "dataset": pl.String,
        "first_date": pl.Date,
        "last_date": pl.Date,
    },
    key=("symbol", "dataset"),
)
"""Made by parsing itself: the days that each file covers under a capture day's symbol."""

LOG_SCHEMA = pl.Schema(dict.fromkeys(("source", "table_name", "reason", "row_key", "raw_sha256"), pl.String))


def row_key(columns: tuple[str, ...]) -> pl.Expr:
    """`symbol=AAPL date=2020-08-31`."""
    parts = (pl.lit(f"{name}=") + pl.col(name).cast(pl.String) for name in columns)
    return pl.concat_str(parts, separator=" ", ignore_nulls=True).alias("row_key")
