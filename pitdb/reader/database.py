import os
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Any, TypeVar, cast, overload

import polars as pl

from pitdb.clock.instants import Moment, as_day, as_instant
from pitdb.reader.joining.times import Bell, from_pandas
from pitdb.reader.snapshot import Snapshot
from pitdb.reader.split_basis import Basis
from pitdb.reader.stored import Stored, open_release
from pitdb.reader.symbol_lookup import Stocks, covers, holder_of, is_one, listed, securities_named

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

    @overload
    def resolve(self, symbol: str | int, on: Moment | None = None) -> int: ...  # type: ignore[overload-overlap]
    @overload
    def resolve(self, symbol: Iterable[str | int], on: Moment | None = None) -> list[int]: ...
    def resolve(self, symbol: Stocks, on: Moment | None = None) -> int | list[int]:
        """The `security_id` that held the symbol on that day (default: today), or a list of them for a list.

        An old id gives the one in use.
        """
        day = as_day(on or datetime.now(UTC))
        found = securities_named(self._stored, self.history("symbol_history").filter(covers(day)), listed(symbol))
        spans = self.history("symbol_history")
        ids = [found.get(name) or holder_of(spans, str(name), day) for name in listed(symbol)]
        return ids[0] if is_one(symbol) else ids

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

        `rows` is a Polars or pandas frame with `security_id`, `symbol`, `ticker` or `cik`, and comes back in the same
        order. A table of the whole market needs none of those. Events come as totals over `max_age`.
        A column `at` of dates needs `time="open"` or `time="close"`. A period that ended more than `max_age`
        before a row's time gives nulls. `adjust="split"` puts statements on the split basis of each row's own time.
        """
        from pitdb.reader.joining.asof_join import join_as_of  # It loads the rules of many tables.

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
