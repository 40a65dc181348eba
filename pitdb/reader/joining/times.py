"""The instant of each of a user's rows."""

from typing import Any, Literal

import polars as pl

from pitdb.clock.instants import INSTANT, from_new_york
from pitdb.errors import UsageError, suggest
from pitdb.reader.stored import Stored

Bell = Literal["open", "close"]


def from_pandas(rows: Any, at: str) -> pl.DataFrame:
    """The columns that a join reads. pandas has no type for dates, so its dates arrive as midnights."""
    needed = pl.from_pandas(
        rows[[name for name in rows.columns if name in (at, "security_id", "symbol", "ticker", "cik")]]
    )
    dtype = needed.schema.get(at)
    if isinstance(dtype, pl.Datetime) and not dtype.time_zone and _all_midnights(needed[at]):
        needed = needed.with_columns(pl.col(at).dt.date())
    return needed.with_columns(**{name: pl.lit(None) for name in map(str, rows.columns) if name not in needed.columns})


def _all_midnights(times: pl.Series) -> bool:
    return times.count() > 0 and (times.dt.truncate("1d") == times).all()


def instants(stored: Stored, rows: pl.DataFrame, at: str, time: Bell | None) -> pl.Series:
    if at not in rows.columns:
        raise UsageError(f"There is no column {at!r} to take the time from.{suggest(at, rows.columns)}")
    if time not in (None, "open", "close"):
        raise UsageError(f"time must be 'open' or 'close', not {time!r}.")
    given = rows[at]
    if isinstance(given.dtype, pl.Datetime):
        if time is None:
            zoned = pl.col(at).dt.convert_time_zone("UTC") if given.dtype.time_zone else from_new_york(pl.col(at))
            return rows.select(zoned.cast(INSTANT)).to_series()
        if not _all_midnights(given):
            raise UsageError(f"{at!r} has times of day already, so leave out time=.")
    elif given.dtype != pl.Date:
        raise UsageError(f"{at!r} holds {given.dtype}, but must hold dates or times.")
    if time is None:
        raise UsageError(f"{at!r} holds dates. Say when on those days you act: time='open' or time='close'.")
    return bells(stored, given.dt.date(), time)


def bells(stored: Stored, days: pl.Series, time: Bell) -> pl.Series:
    """Each day's open or close. A day without trading takes the last close before it, which cannot look ahead."""
    sessions = stored.history("trading_calendar").collect()
    found = sessions["date"].search_sorted(days, side="right").cast(pl.Int64) - 1
    latest = sessions[pl.select(pl.when(days.is_not_null() & (found >= 0)).then(found)).to_series()]
    return latest.select(pl.when(pl.col("date") == days).then(f"{time}_at").otherwise("close_at")).to_series()
