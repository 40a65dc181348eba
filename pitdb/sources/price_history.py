"""What every parser of prices and actions shares."""

from collections.abc import Iterable
from datetime import date
from itertools import product
from typing import Literal

import polars as pl

from pitdb.clock import calendar
from pitdb.clock.instants import day_of
from pitdb.contract.statuses import first_that_holds
from pitdb.datasets.prices import ACTIONS, BARS, COVERED_DAYS, SPLIT_ADJUSTED_FILES
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Parsed
from pitdb.sources.records import from_unix
from pitdb.sources.repeating import with_text
from pitdb.symbols import canonical_symbol

Kind = Literal["split", "dividend"]

_MAX_PAUSE = pl.duration(days=10)
_FEWEST_TO_TELL = 5
_COARSE_TICKS = 40
_LARGE_PAYOUT = 1.05
_CLOSING_MINUTE = pl.duration(minutes=1)


def number(column: str) -> pl.Expr:
    return pl.col(column).cast(pl.Float64, strict=False)


def require_daily_dates(dates: pl.Series) -> None:
    """Refuses weekly and monthly bars. Their range and volume are no day's, and a first day's date looks ahead."""
    days, day = dates.drop_nulls().unique().to_frame("day"), pl.col("day")
    ends_a_month = calendar.trading_days_after(day).dt.month() != day.dt.month()
    at_period_ends = (day.dt.weekday() == 1, day.dt.weekday() == 5, day.dt.day() == 1, ends_a_month)
    is_weekly = days.height > 2 and days.select((day.sort().diff().dt.total_days() == 7).all()).item()
    if is_weekly or (
        days.height >= _FEWEST_TO_TELL
        and days.select(pl.any_horizontal(at.mean() > 0.75 for at in at_period_ends)).item()
    ):
        raise UnreadableFile("it has weekly or monthly bars, and pitdb takes daily prices only")


def history(rows: pl.DataFrame, basis: str, *, total: str | None = None, payout: str | None = None) -> Parsed:
    """Bars whose close is on `basis`, with the returns that the file gives by itself.

    `total` names a fully adjusted close, and `payout` a dividend on the basis of the close.
    """
    bars = rows.with_columns(basis=pl.lit(basis), day=_day(rows))
    if total or basis != "raw":
        bars = _with_returns(_with_levels(bars, basis, total, payout))
    yield BARS, bars.select(name for name in (*BARS.columns, "problem") if name in bars.columns)
    if basis == "split":
        yield SPLIT_ADJUSTED_FILES, bars.group_by("symbol", maintain_order=True).agg(last_date=pl.max("day"))


def _with_levels(bars: pl.DataFrame, basis: str, total: str | None, payout: str | None) -> pl.DataFrame:
    """Adds the `level` that returns are taken from, and what it has become with the day's payout, `gain`."""
    level = number(total or "close")
    bars = bars.with_columns(
        level=level,
        gain=level + number(payout).fill_null(0) if payout and not total else level,
        ret_basis=pl.lit("total" if total or payout or basis == "total" else "price"),
        move=number("close") if total and basis == "split" else None,
    )
    if not (bars["level"] < _COARSE_TICKS / 100).any():
        return bars
    is_coarse = _is_coarse(pl.col("level"))
    return bars.with_columns(
        pl.when(~is_coarse).then("level"),
        basis=pl.when(pl.col("basis") != "raw", _is_coarse(number("close"))).then(pl.lit("rounded")).otherwise("basis"),
    )


def _is_coarse(level: pl.Expr) -> pl.Expr:
    """Whether an adjusted level has so few digits that one step of the last would pass for a move."""

    def is_rounded_to(decimals: int) -> pl.Expr:
        return (level.round(decimals) == level).all().over("symbol") & level.lt(_COARSE_TICKS / 10**decimals)

    return pl.any_horizontal(is_rounded_to(decimals) for decimals in (2, 3, 4)).fill_null(False)


def _with_returns(bars: pl.DataFrame) -> pl.DataFrame:
    level, day = pl.col("level"), pl.col("day")
    growth, move = pl.col("gain") / level.shift(), pl.col("move").cast(pl.Float64).pct_change() + 1
    # Yahoo divides by the last close less the dividend, which overstates the return on a large one.
    growth = pl.when(growth / move > _LARGE_PAYOUT).then(move + 1 - move / growth).otherwise(growth)
    session = calendar.session_number(day)
    returns = (
        bars.lazy()
        .filter(level > 0, session.is_not_null())
        .unique(["symbol", "day"], keep="first")
        .sort("symbol", "day")
        .with_columns(ret=growth - 1, ret_since=pl.when(session.diff() > 1).then(day.shift()))
        .filter(pl.col("symbol") == pl.col("symbol").shift())
        .select("symbol", "day", "ret", "ret_since")
    )
    return bars.lazy().join(returns, on=["symbol", "day"], how="left", maintain_order="left").collect()


def actions_beside_bars(rows: pl.DataFrame, kind: Kind, column: str, *, until: date = date.max) -> Parsed:
    """The actions in a column of a history, which covers the days that it has rows for, up to `until`."""
    nothing = [0.0, 1.0] if kind == "split" else [0.0]
    events = rows.filter(pl.col(column).is_not_null(), ~number(column).is_in(nothing).fill_null(False))
    yield ACTIONS, events.select("symbol", ex_date="date", kind=pl.lit(kind), value=column)
    day = pl.col("day")
    days = rows.lazy().select("symbol", day=_day(rows)).filter(day <= until).sort("symbol", "day")
    spans = days.group_by("symbol", (day.diff() > _MAX_PAUSE).fill_null(False).cum_sum(), maintain_order=True)
    yield COVERED_DAYS, spans.agg(kind=pl.lit(kind), start_date=day.min(), end_date=day.max()).drop("day").collect()


def action_list(capture: Capture, rows: pl.DataFrame, kind: Kind, *, since: object = None) -> Parsed:
    """A list of `symbol`, `ex_date` and `value`, which covers the days from `since` that were asked for."""
    yield ACTIONS, with_text(rows["symbol", "ex_date", "value"], kind=kind)
    symbols = {*rows["symbol"].to_list()} - {None}
    if len(symbols) > 1:
        return  # A calendar of many stocks says nothing about the other days of any.
    starts = [str(day) for day in (since, capture.params.get("from")) if day]
    span = {
        "symbol": canonical_symbol(capture.symbol(min(symbols, default=None))),
        "kind": kind,
        "start_date": max(starts, default=None),
        "end_date": min(str(capture.day), capture.params.get("to", str(date.max))),
    }
    yield COVERED_DAYS, pl.DataFrame([span], schema=dict.fromkeys(span, pl.String))


def covered_days(symbols: Iterable[str], kinds: Iterable[Kind], first: date, last: date) -> Parsed:
    rows = [(canonical_symbol(symbol), kind, first, last) for symbol, kind in product(symbols, kinds) if first <= last]
    yield COVERED_DAYS, pl.DataFrame(rows, COVERED_DAYS.columns, orient="row")


def later_splits() -> pl.Expr:
    """In one stock's rows, in order: the product of the values in the column `split` on later days."""
    ratio = pl.when(pl.col("split") > 0).then("split").otherwise(1.0)
    return ratio.cum_prod(reverse=True).shift(-1, fill_value=1.0)


def quoted_bars(quotes: pl.DataFrame) -> pl.DataFrame:
    """A quote is dated by its own `timestamp`, in Unix seconds, and is that day's bar if taken at the close."""
    taken = from_unix(pl.col("timestamp"))
    problems = {
        "the quote is zero, as for an unknown symbol": number("close") == 0,
        "the quote was taken before the close": taken < calendar.close_of(day_of(taken)) - _CLOSING_MINUTE,
    }
    return quotes.with_columns(date=day_of(taken), problem=first_that_holds(problems))


def _day(rows: pl.DataFrame) -> pl.Expr:
    return pl.col("date") if rows.schema["date"] == pl.Date else pl.col("date").str.to_date("%Y-%m-%d", strict=False)
