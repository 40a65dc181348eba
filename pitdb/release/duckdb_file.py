"""Keeps `pitdb.duckdb`, which has views on a release's files, at the current release."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

import duckdb

from pitdb.errors import PitdbError
from pitdb.progress import progress
from pitdb.reader.analytics import describe_release
from pitdb.reader.stored import Stored
from pitdb.store.home import Home
from pitdb.store.releases import Releases

DATABASE = "pitdb.duckdb"
DRAFT = f".draft-{DATABASE}"
"""Is written first and then takes the database's place, because a client that has the file open holds its lock."""
_LABEL = f".serves-{DATABASE}"
"""Says what the database serves, which that lock would keep from being asked."""

Connect = Callable[[], AbstractContextManager[duckdb.DuckDBPyConnection]]


def write_database(home: Home, connect_to_draft: Connect | None = None) -> Path | None:
    """None for a home on S3, which DuckDB reaches only through an extension that it would have to download."""
    if home.settings.storage:
        return None
    draft, release = home.path / DRAFT, Releases(home.storage).get()
    for leftover in (draft, Path(f"{draft}.wal"), home.path / _LABEL):
        leftover.unlink(missing_ok=True)
    with connect_to_draft() if connect_to_draft else duckdb.connect(draft) as connection:
        describe_release(connection, Stored(home.storage, release))
    database = draft.replace(home.path / DATABASE)
    home.storage.put(_LABEL, _label(home, release.id))
    return database


def mend_database(home: Home) -> None:
    """Rewrites a database that a kill left at the old release, or that reads the files of the home it was copied from.

    It never waits and never fails: a running build writes the database itself, and a home may be read-only.
    """
    with suppress(OSError, PitdbError, duckdb.Error):
        if _is_behind(home):
            with home.build_lock(wait=False):
                write_database(home)
            progress.warning("%s did not serve this home's current release, so it was made again.", DATABASE)


def _is_behind(home: Home) -> bool:
    if home.settings.storage or (pointer := Releases(home.storage).pointer()) is None:
        return False
    is_there = home.storage.exists(DATABASE) and home.storage.exists(_LABEL)
    return not is_there or home.storage.read(_LABEL) != _label(home, pointer.release)


def _label(home: Home, release_id: str) -> bytes:
    return bytes(home.path / "releases" / release_id)
