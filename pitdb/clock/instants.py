"""New York wall time and UTC instants. The machine's own zone never matters."""

from contextlib import suppress
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import polars as pl

from pitdb.errors import UsageError

NEW_YORK = "America/New_York"
INSTANT = pl.Datetime("us", "UTC")
END_OF_DAY = time(23, 59, 59)

Moment = str | date | datetime


def as_instant(moment: Moment, *, bare_date_at: time = time.min) -> datetime:
    """A user's time as a UTC instant. A bare date means 00:00, which cannot leak."""
    if isinstance(moment, str):
        moment = moment.strip()
        with suppress(ValueError):
            moment = date.fromisoformat(moment) if len(moment) <= len("2020-01-31") else datetime.fromisoformat(moment)
    if not isinstance(moment, date):
        raise UsageError(f"{moment!r} is not a date or a time. Write it like '2020-01-31 16:00'.")
    if not isinstance(moment, datetime):
        moment = datetime.combine(moment, bare_date_at)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=ZoneInfo(NEW_YORK))
    return moment.astimezone(UTC)


def as_day(moment: Moment) -> date:
    """The day in New York on which the moment falls."""
    return as_instant(moment).astimezone(ZoneInfo(NEW_YORK)).date()


def from_new_york(wall_time: pl.Expr) -> pl.Expr:
    """The instant of a New York wall time: the later one where the clocks went back."""
    local = wall_time.cast(pl.Datetime("us"))
    zoned = local.dt.replace_time_zone(NEW_YORK, ambiguous="latest", non_existent="null")
    return zoned.dt.convert_time_zone("UTC")


def at_time(day: pl.Expr, wall_time: time | pl.Expr) -> pl.Expr:
    return from_new_york(day.dt.combine(wall_time))


def start_of_day(day: pl.Expr) -> pl.Expr:
    return at_time(day, time.min)


def end_of_day(day: pl.Expr) -> pl.Expr:
    return at_time(day, END_OF_DAY)


def day_of(instant: pl.Expr) -> pl.Expr:
    """The day in New York on which an instant falls."""
    return instant.dt.convert_time_zone(NEW_YORK).dt.date()


def is_before_day(instant: pl.Expr, day: pl.Expr) -> pl.Expr:
    """Whether an instant falls before that day in New York. Zones are slow, so only the close calls are converted."""
    return (day_of(pl.when(instant.cast(pl.Date) <= day).then(instant)) < day).fill_null(False)
