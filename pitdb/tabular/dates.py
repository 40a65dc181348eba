"""Dates as people write them: `2021-04-03`, `20210403`, `4/23/21`, `23.04.2021`, `3-Apr-2021`, `April 3, 2021`."""

import polars as pl

from pitdb.errors import UnreadableFile

_TIME = r"(?i)(?:T|,?\s+)(?<hour>\d{1,2}):(?<minute>\d\d)(?<second>:\d\d(?:\.\d+)?)?\s*(?<half>[ap]m)?\s*(?<zone>.*)$"
_WORDS = r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?|\.0$"
_YEAR_FIRST = r"^(?<year>\d{4})(?:[-/. ](?<month>\d{1,2}|[a-z]{3})[-/. ](?<day>\d{1,2})|(?<mm>\d\d)(?<dd>\d\d))$"
_YEAR_LAST = r"^(?<first>\d{1,2}|[a-z]{3})[-/., ]+(?<second>\d{1,2}|[a-z]{3})[-/., ]+(?<year>\d{4}|\d\d)$"
_MONTH_NAMES = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTHS = {name: str(at) for at, name in enumerate(_MONTH_NAMES.split(), 1)}
_LAST_SHORT_YEAR = 40
_FIX = "write dates like 2021-04-23"


def to_dates(rows: pl.DataFrame, column: str, *, strict: bool = True) -> pl.Series:
    """A column of `read_table` as dates. Text that is no date is an error, or null if not `strict`.

    A time of day is dropped and its zone is not applied, since vendors write a trading day as UTC midnight.
    """
    text = rows[column]
    distinct = text.drop_nulls().unique(maintain_order=True)
    days = _read(distinct)
    if (lost := distinct.filter(days.is_null())).len() and (strict or lost.len() == distinct.len()):
        raise UnreadableFile(f"{lost[0]!r} in the column {column!r} is not a date; {_FIX}")
    return text.replace_strict(distinct, days, default=None, return_dtype=pl.Date)


def to_iso_times(rows: pl.DataFrame, column: str, *, strict: bool = True) -> pl.Series:
    """A column of dates or times as ISO text. A bare date stays bare, and a time keeps its zone or lack of one."""
    text, rows = rows[column], rows[column].drop_nulls().unique(maintain_order=True).to_frame()
    time = rows[column].str.extract_groups(_TIME).struct.unnest()
    hour, half = pl.col("hour").cast(pl.Int8), pl.col("half").str.to_lowercase()
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    clock = pl.format(
        "T{}:{}{}{}",
        hour.cast(pl.String).str.zfill(2),
        "minute",
        pl.col("second").fill_null(":00"),
        pl.col("zone").str.replace(r"(?i)^(z|utc|gmt)$", "+00:00"),
    )
    written = time.select(to_dates(rows, column, strict=strict).cast(pl.String) + clock.fill_null("")).to_series()
    return text.replace_strict(rows[column], written, default=None, return_dtype=pl.String)


def _read(text: pl.Series) -> pl.Series:
    """The dates, null where the text is none. One order of day and month holds for the whole column."""
    bare = (
        text.str.replace(_TIME, "")
        .str.replace_all(_WORDS, "")
        .str.to_lowercase()
        .str.replace(r"(\d)(st|nd|rd|th)\b", "$1")
        .str.replace(r"^(\d+)([a-z]+)(\d+)$", "$1 $2 $3")
        .str.replace(r"([a-z]{3})[a-z]*", "$1")
        .str.strip_chars()
    )
    year_first = bare.str.extract_groups(_YEAR_FIRST).struct.unnest()
    plain = year_first.select(_day(pl.coalesce("month", "mm"), pl.coalesce("day", "dd"))).to_series()
    if not plain.has_nulls():
        return plain
    year_last = bare.str.extract_groups(_YEAR_LAST).struct.unnest()
    first, second = pl.col("first"), pl.col("second")
    readings = year_last.select(text=text, month_first=_day(first, second), day_first=_day(second, first))
    named = bare.str.contains("[a-z]")
    either = readings.select(pl.coalesce("month_first", "day_first")).to_series()
    return plain.fill_null(either.zip_with(named, readings[_order(readings.filter(~named))]))


def _day(month: pl.Expr, day: pl.Expr) -> pl.Expr:
    year = pl.col("year").cast(pl.Int32)
    century = pl.when(year <= _LAST_SHORT_YEAR).then(2000).when(year < 100).then(1900).otherwise(0)
    return pl.format("{}-{}-{}", year + century, month.replace(_MONTHS), day).str.to_date("%Y-%m-%d", strict=False)


def _order(readings: pl.DataFrame) -> str:
    month_first, day_first = pl.col("month_first"), pl.col("day_first")
    only_month_first = readings.filter(month_first.is_not_null(), day_first.is_null())["text"]
    only_day_first = readings.filter(day_first.is_not_null(), month_first.is_null())["text"]
    doubtful = readings.filter(month_first != day_first)["text"]
    if only_month_first.len() and only_day_first.len():
        raise UnreadableFile(f"{only_month_first[0]!r} has the month first and {only_day_first[0]!r} the day; {_FIX}")
    if doubtful.len() and not only_month_first.len() and not only_day_first.len():
        raise UnreadableFile(
            f"the date {doubtful[0]!r} is ambiguous: it could have the day or the month first, and no other date "
            f"tells which; {_FIX}"
        )
    return "day_first" if only_day_first.len() else "month_first"
