import os
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar, cast

import polars as pl

from pitdb.clock.instants import Moment, as_day, as_instant
from pitdb.reader.asof_join import Bell, from_pandas, join_as_of
from pitdb.reader.snapshot import Snapshot
from pitdb.reader.split_basis import Basis
from pitdb.reader.stored import Stored, open_release
from pitdb.reader.symbol_lookup import current_id, holder_of

Frame = TypeVar("Frame")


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

    def resolve(self, symbol: str | int, on: Moment | None = None) -> int:
        """The `security_id` that held the symbol on that day (default: today). An old id gives the one in use."""
        if not isinstance(symbol, str):
            return current_id(self._stored, symbol)
        return holder_of(self.history("symbol_history"), symbol, as_day(on or datetime.now(UTC)))

    def join(
        self,
        rows: Frame,
        table: str = "fundamentals",
        *,
        at: str,
        items: Sequence[str] | None = None,
        period: str | None = None,
        max_age: timedelta | str | None = None,
        time: Bell | None = None,
        adjust: Basis = "none",
    ) -> Frame:
        """Adds to each row the latest period that was public at its own time, in the version current then.

        `rows` is a Polars or pandas frame with `security_id` or `symbol`, and comes back in the same order.
        A column `at` of dates needs `time="open"` or `time="close"`. A period that ended more than `max_age`
        before a row's time gives nulls. `adjust="split"` puts statements on the split basis of each row's own time.
        """
        given: Any = rows.collect() if isinstance(rows, pl.LazyFrame) else rows
        asked = given if isinstance(given, pl.DataFrame) else from_pandas(given, at)
        wanted = [items] if isinstance(items, str) else items
        added = join_as_of(
            self._stored, asked, table, at=at, items=wanted, period=period, max_age=max_age, time=time, adjust=adjust
        )
        if not isinstance(given, pl.DataFrame):
            return cast(Frame, given.assign(**added.to_pandas().set_axis(given.index)))
        return cast(Frame, given.hstack(added).lazy() if isinstance(rows, pl.LazyFrame) else given.hstack(added))

    def history(self, table: str) -> pl.LazyFrame:
        """Every stored version, hindsight included."""
        return self._stored.history(table)

    def sql(self, query: str) -> pl.DataFrame:
        """A query over the stored rows, hindsight included."""
        from pitdb.reader.sql import run_query

        return run_query(self._stored, query, None)

    def files(self, table: str) -> list[str]:
        """The table's Parquet files."""
        return self._stored.files(table)


def connect(home: str | os.PathLike[str] | None = None, release: str | None = None) -> Database:
    """Opens a release (default: the current one) of a home (default: `$PITDB_HOME`, else `~/.pitdb`).

    `home` may also be a bucket, such as `s3://research/pitdb`, and `release` a pinned name.
    """
    return Database(open_release(home, release))
