"""Reads `acceptanceDateTime`, whose `Z` is sometimes UTC and sometimes New York wall time.

It varies by company and by capture, so each file is put to a vote: which reading breaks EDGAR's hours?
Some files have had the offset added twice, in all rows or in some. There a time counts only if it can be nothing else.
"""

from datetime import time, timedelta
from functools import cache

import polars as pl

from pitdb.clock.instants import NEW_YORK, from_new_york

_UNSETTLED_SPAN = timedelta(days=30)
_FIRST_TIMED_YEAR = 2003
_EDGAR_HOURS = (time(6), time(22, 15))
_SURELY_SAME_DAY, _SURELY_NEXT_DAY = time(17, 30), time(17, 45)
_FORMS_HELD_OVERNIGHT = ["8-K", "10-K", "10-Q", "6-K", "20-F", "13F-HR"]
_FORMS_STAMPED_AT_NIGHT = ["EFFECT", "QUALIF"]
_WINNING_VOTE_RATIO = 5
_ROWS_THAT_PROVE_A_SHIFT = 3

_WRITTEN = pl.col("_written")
_FILED = pl.col("_filed")
_IF_UTC = _WRITTEN.dt.replace_time_zone("UTC")
_WALL_TIME_IF_UTC = pl.col("_wall_time_if_utc")
_WALL_TIME_IF_SHIFTED = _WALL_TIME_IF_UTC - (_WRITTEN - _WALL_TIME_IF_UTC)
_IS_PLACEHOLDER = pl.col("_is_placeholder")


def with_acceptance(entries: pl.DataFrame) -> pl.DataFrame:
    """Adds `accepted_at` and `clock` to rows that name their `file` and the day that it was `fetched_on`.

    In doubt it reads New York time, which is the later instant.
    """
    for columns in _steps():  # Eagerly: planning them together takes longer than one file does.
        entries = entries.with_columns(**columns)
    return entries.drop("^_.*$", "file", "fetched_on")


@cache
def _steps() -> tuple[dict[str, pl.Expr], ...]:
    """The columns to add, in order. They are made once, as that costs more than running them on one file."""
    written = pl.col("accepted_as_written").str.head(19)
    is_placeholder = _WRITTEN.is_null() | (_WRITTEN.dt.time() == time.min) | (_WALL_TIME_IF_UTC.dt.time() == time.min)
    votes = (_FILED.dt.year() >= _FIRST_TIMED_YEAR) & ~pl.col("form").is_in(_FORMS_STAMPED_AT_NIGHT) & ~_IS_PLACEHOLDER
    against_utc, against_eastern = pl.col("_against_utc"), pl.col("_against_eastern")
    # Even in a UTC file the newest rows can still be in New York time.
    is_settled = pl.col("fetched_on") - _UNSETTLED_SPAN > _FILED
    is_shifted = pl.col("_only_fits_shifted").sum().over("file") >= _ROWS_THAT_PROVE_A_SHIFT
    breaks_utc, breaks_eastern = pl.col("_breaks_utc"), pl.col("_breaks_eastern")
    fits_only_shifted = breaks_utc & breaks_eastern & ~_breaks_the_hours(_WALL_TIME_IF_SHIFTED)
    clock = pl.coalesce(
        pl.when(_IS_PLACEHOLDER).then(pl.lit("date_only")),
        pl.when(is_shifted & pl.col("_only_fits_shifted")).then(pl.lit("unshifted")),
        pl.when(is_shifted).then(pl.lit("shifted")),
        pl.when(_outvoted(against_eastern, against_utc) & is_settled).then(pl.lit("utc")),
        pl.when(_outvoted(against_utc, against_eastern)).then(pl.lit("eastern")),
        pl.lit("assumed_eastern"),
    )
    accepted_at = pl.coalesce(
        pl.when(clock="utc").then(_IF_UTC),
        pl.when(clock="unshifted").then(from_new_york(_WALL_TIME_IF_SHIFTED)),
        pl.when(pl.col("clock").str.ends_with("eastern")).then(from_new_york(_WRITTEN)),
    )
    return (
        {
            "_written": written.str.to_datetime("%Y-%m-%dT%H:%M:%S", time_unit="us", strict=False),
            "_filed": pl.col("filing_date").str.to_date("%Y-%m-%d", strict=False),
        },
        {"_wall_time_if_utc": _IF_UTC.dt.convert_time_zone(NEW_YORK).dt.replace_time_zone(None)},
        {"_is_placeholder": is_placeholder},
        {
            "_breaks_utc": votes & _breaks_the_hours(_WALL_TIME_IF_UTC),
            "_breaks_eastern": votes & _breaks_the_hours(_WRITTEN),
        },
        {
            "_only_fits_shifted": fits_only_shifted.fill_null(False),
            "_against_utc": breaks_utc.sum().over("file"),
            "_against_eastern": breaks_eastern.sum().over("file"),
        },
        {"clock": clock},
        {"accepted_at": accepted_at},
    )


def _breaks_the_hours(wall_time: pl.Expr) -> pl.Expr:
    hour, day = wall_time.dt.time(), wall_time.dt.date()
    not_held = (hour > _SURELY_NEXT_DAY) & (day == _FILED)
    held_for_nothing = (hour < _SURELY_SAME_DAY) & (day < _FILED)
    misdated = pl.col("form").is_in(_FORMS_HELD_OVERNIGHT) & (not_held | held_for_nothing)
    return ~hour.is_between(*_EDGAR_HOURS) | misdated


def _outvoted(against: pl.Expr, against_the_other: pl.Expr) -> pl.Expr:
    return against >= _WINNING_VOTE_RATIO * against_the_other.clip(lower_bound=1)
