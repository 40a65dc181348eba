"""Every rule for when a fact became public. An uncertain time is the latest possible, to avoid look-ahead bias.

A rule gives the columns `available_at` and `available_rule`: `frame.with_columns(at_close(day))`.
"""

from datetime import time
from typing import NamedTuple

import polars as pl

from pitdb.clock import calendar
from pitdb.clock.federal_days import federal_days_after
from pitdb.clock.instants import INSTANT, at_time, end_of_day

EDGAR_OPENS = time(6)
FINRA_PUBLISHES = time(16, 40)
SHORT_INTEREST_LAG_SESSIONS = 7
OPEN_INTEREST_PUBLISHED = time(6, 30)


class Availability(NamedTuple):
    at: pl.Expr
    rule: pl.Expr


def available(at: pl.Expr, rule: str | pl.Expr) -> Availability:
    name = pl.lit(rule) if isinstance(rule, str) else rule
    return Availability(at.cast(INSTANT).alias("available_at"), name.alias("available_rule"))


def as_dated() -> Availability:
    """The availability that the row has already."""
    return available(pl.col("available_at"), pl.col("available_rule"))


def either(condition: pl.Expr, then: Availability, otherwise: Availability) -> Availability:
    return available(
        pl.when(condition).then(then.at).otherwise(otherwise.at),
        pl.when(condition).then(then.rule).otherwise(otherwise.rule),
    )


def at_capture() -> Availability:
    """The time of the download, for a value with no dated versions."""
    return available(pl.col("captured_at"), "captured")


def at_end_of(day: pl.Expr) -> Availability:
    return available(end_of_day(day), "end_of_day")


def at_release(day: pl.Expr, released_at: pl.Expr) -> Availability:
    return either(released_at.is_not_null(), available(released_at, "release_time"), at_end_of(day))


def by_capture_at_latest(rule: Availability) -> Availability:
    """The rule's time or the download's, whichever is first: what was fetched was public by then."""
    return either(rule.at <= pl.col("captured_at"), rule, at_capture())


def at_close(day: pl.Expr) -> Availability:
    return available(calendar.close_of(day), "close")


def at_ex_date(day: pl.Expr) -> Availability:
    return available(calendar.open_of(calendar.trading_day_on_or_after(day)), "ex_date_open")


def at_next_open(day: pl.Expr) -> Availability:
    return available(calendar.open_of(calendar.trading_days_after(day)), "next_open")


def at_end_of_next_trading_day(day: pl.Expr) -> Availability:
    """The Federal Reserve posts nothing on Columbus Day or Veterans Day, so those do not count."""
    next_session = calendar.trading_days_after(day)
    posted = calendar.trading_day_on_or_after(federal_days_after(next_session - pl.duration(days=1)))
    return available(end_of_day(posted), "end_of_next_trading_day")


def at_finra_publication(settlement_date: pl.Expr) -> Availability:
    published = calendar.trading_days_after(settlement_date, SHORT_INTEREST_LAG_SESSIONS)
    return available(at_time(published, FINRA_PUBLISHES), "finra_publication")


def at_open_interest_publication(day: pl.Expr) -> Availability:
    morning_after = at_time(calendar.trading_days_after(day), OPEN_INTEREST_PUBLISHED)
    return available(morning_after, "open_interest_publication")


def at_filing(accepted_at: pl.Expr, filing_date: pl.Expr) -> Availability:
    """The time of acceptance, except that EDGAR holds an evening filing until it opens on the filing date."""
    opening = at_time(filing_date, EDGAR_OPENS)
    timed = either(accepted_at >= opening, available(accepted_at, "sec_acceptance"), available(opening, "sec_opening"))
    return either(accepted_at.is_not_null(), timed, available(end_of_day(filing_date), "end_of_filing_day"))


def at_latest_input(*inputs: pl.Expr | str) -> Availability:
    return available(pl.max_horizontal(inputs), "latest_input")
