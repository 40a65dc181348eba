"""The as-of join: gives each of a user's rows what was public at its own time."""

import re
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Literal

import polars as pl

from pitdb.clock.instants import INSTANT, day_of, from_new_york
from pitdb.errors import UsageError, suggest
from pitdb.reader.split_basis import Basis, on_basis_of, wants_splits
from pitdb.reader.stored import Stored
from pitdb.reader.symbol_lookup import merged_ids
from pitdb.reader.timelines import Timeline, statement_timelines, table_timeline
from pitdb.symbols import canonical

Bell = Literal["open", "close"]

_ROW, _AT, _ID = "_pitdb_row", "_pitdb_at", "_pitdb_id"
_DURATION = re.compile(r"(\d+(d|w|mo|q|y))+")


def join_as_of(
    stored: Stored,
    rows: pl.DataFrame,
    table: str,
    *,
    at: str,
    items: Sequence[str] | None,
    period: str | None,
    max_age: timedelta | str | None,
    time: Bell | None,
    adjust: Basis,
) -> pl.DataFrame:
    """Only the new columns, in the order of `rows`."""
    described = stored.release.table(table)
    names = [column.name for column in described.columns]
    subject = next((name for name in ("security_id", "cik") if name in names), None)
    if subject is None or "available_at" not in names:
        raise UsageError(f"{table} has no dated rows by security or company, so it cannot be joined.")
    if wants_splits(adjust) and "split_basis_date" not in names:
        raise UsageError(f"adjust='split' is for fundamentals and original_filings, not for {table}.")
    asked = _subjects(stored, rows.with_columns(_instants(stored, rows, at, time).alias(_AT)), subject)
    history = stored.history(table).filter(pl.col(subject).is_in(asked[_ID].unique().implode()))
    if {"item", "period", "value"} <= set(names):
        timelines = statement_timelines(stored.history(table), history, subject, items, period)
        found = (_look_up(asked, timeline, subject) for timeline in timelines)
        if wants_splits(adjust):
            found = (on_basis_of(stored, figures, pl.col(_AT), cik=_ID) for figures in found)
        joined = pl.concat([_shown(*pair, max_age) for pair in zip(found, timelines, strict=True)], how="horizontal")
        joined = joined.with_columns(
            pl.max_horizontal(f"{item}_{name}" for item in items or ()).alias(name)
            for name in ("period_end", "available_at")
        )
    else:
        timeline = table_timeline(history, described, table, subject, items)
        joined = _shown(_look_up(asked, timeline, subject), timeline, max_age)
    if clash := sorted(set(joined.columns) & set(rows.columns)):
        joined = joined.rename({name: f"{name}_{table.rpartition('.')[2]}" for name in clash})
    return joined


def from_pandas(rows: Any, at: str) -> pl.DataFrame:
    """The columns that a join reads. pandas has no type for dates, so its dates arrive as midnights."""
    needed = pl.from_pandas(rows[[name for name in rows.columns if name in (at, "security_id", "symbol", "cik")]])
    dtype = needed.schema.get(at)
    if isinstance(dtype, pl.Datetime) and not dtype.time_zone and _all_midnights(needed[at]):
        needed = needed.with_columns(pl.col(at).dt.date())
    return needed.with_columns(**{name: pl.lit(None) for name in map(str, rows.columns) if name not in needed.columns})


def _all_midnights(times: pl.Series) -> bool:
    return times.count() > 0 and (times.dt.truncate("1d") == times).all()


def _instants(stored: Stored, rows: pl.DataFrame, at: str, time: Bell | None) -> pl.Series:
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


def _subjects(stored: Stored, rows: pl.DataFrame, subject: str) -> pl.DataFrame:
    """Each row's security or company at its own time, in order of time. Null where nobody held the symbol."""
    if "security_id" in rows.columns:
        known, value = "security_id", pl.col("security_id").cast(pl.Int64).replace(merged_ids(stored))
    elif "symbol" in rows.columns:
        spellings = rows["symbol"].cast(pl.String).unique().drop_nulls()
        mapped = spellings.to_frame().select(canonical(pl.col("symbol"))).to_series()
        known, value = "symbol", pl.col("symbol").cast(pl.String).replace(spellings, mapped)
    elif subject in rows.columns:
        known, value = subject, pl.col(subject).cast(pl.Int64)
    else:
        raise UsageError("The rows need a column `security_id` or `symbol`.")
    asked = rows.select(value.alias(_ID), _AT).with_row_index(_ROW).sort(_AT)
    if known == "symbol":
        known, asked = "security_id", _through(asked, stored.history("symbol_history"), "symbol", "security_id")
    return asked if known == subject else _through(asked, stored.history("issuer_history"), "security_id", "cik")


def _through(asked: pl.DataFrame, spans: pl.LazyFrame, known: str, wanted: str) -> pl.DataFrame:
    links = spans.select(pl.col(known).alias(_ID), wanted, "start_date", "end_date").sort("start_date").collect()
    dated = asked.with_columns(_day=day_of(pl.col(_AT)))
    linked = dated.join_asof(links, left_on="_day", right_on="start_date", by=_ID, check_sortedness=False)
    holds = (pl.col("end_date") >= pl.col("_day")).fill_null(True)
    return linked.select(_ROW, _AT, pl.when(holds).then(wanted).alias(_ID))


def _look_up(asked: pl.DataFrame, timeline: Timeline, subject: str) -> pl.DataFrame:
    changes = timeline.changes.rename({subject: _ID}).sort("available_at", maintain_order=True)
    return asked.join_asof(changes, left_on=_AT, right_on="available_at", by=_ID, check_sortedness=False)


def _shown(found: pl.DataFrame, timeline: Timeline, max_age: timedelta | str | None) -> pl.DataFrame:
    current = pl.lit(True)
    if "superseded_at" in found.columns:
        current &= (pl.col("superseded_at") > pl.col(_AT)).fill_null(True)
    if max_age is not None:
        current &= _older_by(pl.col(timeline.age_from), max_age) >= day_of(pl.col(_AT))
    columns = (
        pl.when(current & (pl.col(timeline.hindsight[name]) <= pl.col(_AT)) if name in timeline.hindsight else current)
        .then(name)
        .alias(shown_as)
        for name, shown_as in timeline.shown.items()
    )
    return found.select(_ROW, *columns).sort(_ROW).drop(_ROW)


def _older_by(day: pl.Expr, age: timedelta | str) -> pl.Expr:
    if isinstance(age, timedelta):
        age = f"{age.days}d"
    if not isinstance(age, str) or not _DURATION.fullmatch(age):
        raise UsageError(f"max_age must be a timedelta, or text like '120d' or '6mo', not {age!r}.")
    return day.dt.date().dt.offset_by(age)
