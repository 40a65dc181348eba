"""The New York Stock Exchange's sessions, as expressions. Outside the calendar's range each gives null."""

from datetime import date
from functools import cache
from importlib.metadata import version
from pathlib import Path

import polars as pl

from pitdb.clock.instants import INSTANT, day_of
from pitdb.memo import memoized

# Fixed, so that no table depends on the day on which it was built.
FIRST_DAY = date(1925, 1, 1)
LAST_DAY = date(2040, 12, 31)


@cache
def sessions() -> pl.DataFrame:
    """One row per trading day: `date`, `open_at`, `close_at`, and `session`, which counts from 0."""
    hours = memoized(Path(__file__), _hours, version("exchange_calendars"), version("tzdata"))
    return (
        pl.DataFrame(hours)
        .select(pl.all().floordiv(1000).cast(INSTANT))
        .select(day_of(pl.col("open_at")).alias("date"), pl.all(), session=pl.int_range(pl.len(), dtype=pl.Int32))
    )


def _hours() -> dict[str, list[int]]:
    import exchange_calendars  # With its schedule, this takes a second.

    exchange = exchange_calendars.get_calendar("XNYS", start=str(FIRST_DAY), end=str(LAST_DAY))
    return {"open_at": exchange.opens_nanos.tolist(), "close_at": exchange.closes_nanos.tolist()}


@cache
def _days() -> pl.DataFrame:
    """One row per calendar day, so that a look-up is an index and not a join."""
    every_day = pl.date_range(FIRST_DAY, LAST_DAY, eager=True).to_frame("date")
    return every_day.join(sessions(), on="date", how="left", maintain_order="left").with_columns(
        latest=pl.col("session").forward_fill(), coming=pl.col("session").backward_fill()
    )


def _pick(values: pl.Series, position: pl.Expr) -> pl.Expr:
    return pl.lit(values).gather(pl.when(position.is_between(0, len(values) - 1)).then(position))


def _on(day: pl.Expr, column: str) -> pl.Expr:
    return _pick(_days()[column], (day - pl.lit(FIRST_DAY)).dt.total_days())


def session_number(day: pl.Expr) -> pl.Expr:
    """Consecutive trading days have consecutive numbers. Null on other days."""
    return _on(day, "session")


def is_trading_day(day: pl.Expr) -> pl.Expr:
    return session_number(day).is_not_null()


def open_of(day: pl.Expr) -> pl.Expr:
    return _on(day, "open_at")


def close_of(day: pl.Expr) -> pl.Expr:
    return _on(day, "close_at")


def trading_day_on_or_before(day: pl.Expr) -> pl.Expr:
    return _pick(sessions()["date"], _on(day, "latest"))


def trading_day_on_or_after(day: pl.Expr) -> pl.Expr:
    return _pick(sessions()["date"], _on(day, "coming"))


def trading_days_after(day: pl.Expr, count: int = 1) -> pl.Expr:
    return _pick(sessions()["date"], _on(day, "latest") + count)


def trading_days_before(day: pl.Expr, count: int = 1) -> pl.Expr:
    return _pick(sessions()["date"], _on(day, "coming") - count)


def days_around_report(day: pl.Expr) -> dict[int, pl.Expr]:
    """The trading days -1, 0 and 1. Day 0 of a weekend's report is the Monday."""
    first = trading_day_on_or_after(day)
    return {-1: trading_days_before(day), 0: first, 1: trading_days_after(first)}
