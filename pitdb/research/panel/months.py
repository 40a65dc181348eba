"""Months, their cutoffs, and what stood at each."""

import polars as pl

from pitdb.clock import calendar

STOCK_MONTH = ["security_id", "month_end"]

EXPIRY_MONTHS = 18
"""A statement or a share count is used for this long after its date."""


def months_after(day: pl.Expr, months: int) -> pl.Expr:
    """The last day of the month that many later."""
    return day.dt.offset_by(f"{months}mo").dt.month_end()


def last_session(month_end: pl.Expr) -> pl.Expr:
    return calendar.trading_day_on_or_before(month_end)


def cutoff_of(month_end: pl.Expr) -> pl.Expr:
    return calendar.close_of(last_session(month_end))


def month_number(day: pl.Expr) -> pl.Expr:
    """Consecutive months have consecutive numbers. It is far cheaper to group days by than their month's end."""
    return day.dt.year() * 12 + day.dt.month()


def finished(stock_months: pl.LazyFrame) -> pl.LazyFrame:
    """Keeps the months that are over, given each stock's `last_date` in them, and adds `month_end` and `cutoff_at`.

    A month is over once any stock has a bar on its last trading day. That is known at the cutoff itself, which
    neither the wall clock nor a later bar would be.
    """
    month_end = pl.col("month_end")
    return (
        stock_months.with_columns(month_end=pl.col("last_date").dt.month_end())
        .with_columns(cutoff_at=cutoff_of(month_end), is_trading=pl.col("last_date") == last_session(month_end))
        .filter(pl.col("is_trading").any().over("month_end"))
    )


def stands() -> pl.Expr:
    """Whether a version was the current one at `cutoff_at`."""
    cutoff = pl.col("cutoff_at")
    return (pl.col("available_at") <= cutoff) & (pl.col("superseded_at") > cutoff).fill_null(True)


def latest(rows: pl.LazyFrame, by: list[str], *order: str) -> pl.LazyFrame:
    """The last row of each group."""
    return rows.sort(*by, *order).unique(by, keep="last", maintain_order=True)


def total(values: pl.Expr) -> pl.Expr:
    """A group's sum, added up in the order of its rows. The last bits of `sum` depend on how the work was split."""
    return values.implode().list.sum()
