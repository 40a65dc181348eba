"""Takes a raw file out of every later build, or puts it back."""

import re
from pathlib import Path

import polars as pl

from pitdb.errors import UsageError
from pitdb.ingest.importing import checksums_in
from pitdb.ingest.readings import readings_where
from pitdb.store.archive import Archive
from pitdb.store.home import Home
from pitdb.store.storage import Storage
from pitdb.store.withdrawals import ENDPOINT, Decision, Reading, Withdrawals
from pitdb.symbols import canonical_symbol

_CHECKSUM = re.compile(r"[0-9a-f]{6,64}")
_MOST_CHOICES_NAMED = 5


def withdraw(home: Home, file: str, reason: str, symbol: str | None = None, *, undo: bool = False) -> list[Reading]:
    """The readings that were taken out, or with `undo` put back. None if that had been done before.

    `file` is a path, the start of a checksum, or the name that a file was imported under.
    """
    archive = Archive(home.storage)
    with home.build_lock():
        withdrawals = Withdrawals(archive, archive.segments())
        out, named = withdrawals.in_force(), _named(home.storage, file, symbol)
        if undo:
            chosen = [reading for reading in named if reading.key in out and out[reading.key].action == "withdrawn"]
        else:
            chosen = [reading for reading in named if reading.key not in out]
        withdrawals.add([Decision(reading, "restored" if undo else "withdrawn", reason) for reading in chosen])
    return chosen


def _named(storage: Storage, file: str, symbol: str | None) -> list[Reading]:
    if is_on_disk := Path(file).exists():
        is_named = pl.col("sha256").is_in(checksums_in(Path(file)))
    elif _CHECKSUM.fullmatch(file.lower()):
        is_named = pl.col("sha256").str.starts_with(file.lower())
    else:
        is_named = (pl.col("name") == Path(file).name.removesuffix(".gz")) | (pl.col("url") == file)
    readings = readings_where(storage, is_named & (pl.col("endpoint") != ENDPOINT))
    if symbol:
        wanted = canonical_symbol(symbol)
        readings = [reading for reading in readings if canonical_symbol(reading.symbol or "") == wanted]
    if not readings:
        under = f" under the symbol {symbol}" if symbol else ""
        raise UsageError(f"The archive does not have {file}{under}. The table meta.manifest lists what it has.")
    if not is_on_disk and len(bodies := {reading.sha256 for reading in readings}) > 1:
        choices = ", ".join(sha256[:12] for sha256 in sorted(bodies)[:_MOST_CHOICES_NAMED])
        raise UsageError(f"{file} could be {len(bodies):,} files, such as {choices}. Name one by its checksum.")
    return readings
