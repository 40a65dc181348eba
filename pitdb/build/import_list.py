"""The table that `pitdb import --list` takes: `path`, and optionally `url`, `captured`, `symbol`, `basis`."""

from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from pitdb.build.importing import Wanted
from pitdb.clock.instants import END_OF_DAY, as_day, as_instant
from pitdb.errors import UsageError


def capture_time(text: str | None) -> datetime | None:
    """A capture date is an upper bound, so it means the end of that day."""
    if not text:
        return None
    instant = as_instant(text, bare_date_at=END_OF_DAY)
    if as_day(instant) > as_day(datetime.now(UTC)):
        raise UsageError(f"The capture date {text} is in the future.")
    return instant


def read_import_list(path: Path, defaults: Wanted) -> list[Wanted]:
    """Paths are relative to the list. `defaults` fills what a row leaves empty."""
    rows = pl.read_csv(path, separator="\t", infer_schema=False, quote_char=None)
    if "path" not in rows.columns:
        raise UsageError(f"{path} needs a column named `path`.")
    return [
        Wanted(
            path.parent / row["path"],
            row.get("url"),
            capture_time(row.get("captured")) or defaults.captured_at,
            {**defaults.params, **{name: row[name] for name in ("symbol", "basis") if row.get(name)}},
        )
        for row in rows.iter_rows(named=True)
    ]
