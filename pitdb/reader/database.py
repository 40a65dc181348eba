import os
from datetime import UTC, datetime

import polars as pl

from pitdb.clock.instants import Moment, as_day, as_instant
from pitdb.reader.resolving import holder_of
from pitdb.reader.snapshot import Snapshot
from pitdb.reader.stored import Stored
from pitdb.store.home import Home
from pitdb.store.releases import Releases


class Database:
    """One release. Later promotions do not change what it answers."""

    def __init__(self, stored: Stored) -> None:
        self._stored = stored
        self.release = stored.release.id

    def __repr__(self) -> str:
        return f"<pitdb release {self.release}>"

    def as_of(self, time: Moment | None = None) -> Snapshot:
        """A bare date means 00:00, a time without a zone is New York's, and no time means now."""
        return Snapshot(self._stored, datetime.now(UTC) if time is None else as_instant(time))

    def resolve(self, symbol: str, on: Moment | None = None) -> int:
        """The `security_id` that held the symbol on that day (default: today)."""
        return holder_of(self.history("symbol_history"), symbol, as_day(on or datetime.now(UTC)))

    def history(self, table: str) -> pl.LazyFrame:
        """Every stored version, hindsight included."""
        return self._stored.history(table)

    def sql(self, query: str) -> pl.DataFrame:
        """A query over the stored rows, hindsight included."""
        from pitdb.reader.querying import run_query

        return run_query(self._stored, query, None)

    def files(self, table: str) -> list[str]:
        """The table's Parquet files."""
        return [self._stored.storage.locate(part.key) for part in self._stored.release.table(table).parts]


def connect(home: str | os.PathLike[str] | None = None, release: str | None = None) -> Database:
    """Opens a release (default: the current one) of a home (default: `$PITDB_HOME`, else `~/.pitdb`)."""
    storage = Home(home).storage
    return Database(Stored(storage, Releases(storage).get(release)))
