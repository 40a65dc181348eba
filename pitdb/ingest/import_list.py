"""The table that `pitdb import --list` takes: `path`, and optionally `url`, `captured`, `symbol`, `basis`."""

from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from pitdb.clock.instants import END_OF_DAY, as_day, as_instant
from pitdb.errors import UnreadableFile, UsageError, suggest
from pitdb.ingest.importing import Wanted
from pitdb.tabular import read_table, to_iso_times

_COLUMNS = ("path", "url", "captured", "symbol", "basis")
_BASES = ("raw", "split", "total")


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
    try:
        rows = read_table(path.read_bytes(), _COLUMNS)
        if "captured" in rows.columns:
            rows = rows.with_columns(to_iso_times(rows, "captured"))
    except UnreadableFile as error:
        raise UsageError(f"{path} cannot be read as a list of files: {error}.") from None
    if "basis" in rows.columns:
        rows = rows.with_columns(pl.col("basis").str.to_lowercase())
    _require_sound(path, rows)
    return [
        Wanted(
            path.parent / row["path"],
            row.get("url"),
            capture_time(row.get("captured")) or defaults.captured_at,
            {**defaults.params, **{name: row[name] for name in ("symbol", "basis") if row.get(name)}},
        )
        for row in rows.iter_rows(named=True)
    ]


def _require_sound(path: Path, rows: pl.DataFrame) -> None:
    if "path" not in rows.columns or rows["path"].has_nulls():
        raise UsageError(f"{path} needs a column named `path`, filled in on every row.")
    # Other columns are the user's own, but a misspelt one would be ignored without a word.
    for name in rows.columns:
        if name not in _COLUMNS and (hint := suggest(name, set(_COLUMNS) - set(rows.columns))):
            raise UsageError(f"{path} has a column {name!r} that pitdb does not read.{hint}")
    if "basis" in rows.columns and (wrong := set(rows["basis"].drop_nulls()) - set(_BASES)):
        raise UsageError(f"{path} gives the basis {min(wrong)!r}. It must be raw, split or total.")
