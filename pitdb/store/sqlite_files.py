"""SQLite files that hold nothing of record, so that a damaged one is thrown away and made again."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from pitdb.errors import causes
from pitdb.progress import progress
from pitdb.store.home import Home

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_PRIMARY_CODE = 0xFF
_DAGSTER_DATABASES = ("history/runs.db", "history/runs/index.db", "schedules/schedules.db")


def is_damage(error: BaseException) -> bool:
    """Whether SQLite found a file damaged, in whatever library's error that came wrapped."""
    return any(getattr(cause, "sqlite_errorcode", 0) & _PRIMARY_CODE in _DAMAGE for cause in causes(error))


def discard_damaged(files: Iterable[Path], what: str, *, thorough: bool = False) -> bool:
    """Whether a file was damaged. Opening finds one that is cut short or overwritten; `thorough` reads every page."""
    damaged = [file for file in files if file.exists() and not _is_sound(file, thorough)]
    for file in damaged:
        for suffix in ("-wal", "-shm", ""):
            Path(f"{file}{suffix}").unlink(missing_ok=True)
    if damaged:
        progress.warning("%s was damaged (%s), so it is made again.", what, damaged[0])
    return bool(damaged)


def discard_damaged_history(home: Home, *, thorough: bool = False) -> bool:
    """The same for Dagster's databases. Each run's own log is left alone, since no other run reads it."""
    files = (home.path / "dagster" / name for name in _DAGSTER_DATABASES)
    return discard_damaged(files, "Dagster's history of runs", thorough=thorough)


def _is_sound(file: Path, thorough: bool) -> bool:
    query = "pragma quick_check(1)" if thorough else "select 'ok', count(*) from sqlite_master"
    try:
        with closing(sqlite3.connect(file)) as connection:
            return bool(connection.execute(query).fetchone()[0] == "ok")
    except sqlite3.DatabaseError as error:
        return not is_damage(error)
