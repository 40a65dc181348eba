"""The days on which the federal government works. The exchange trades on two of its holidays."""

from datetime import date
from functools import cache

import polars as pl

from pitdb.clock import calendar


@cache
def federal_holidays() -> list[date]:
    from pandas.tseries.holiday import USFederalHolidayCalendar

    return list(USFederalHolidayCalendar().holidays(calendar.FIRST_DAY, calendar.LAST_DAY).date)


def federal_days_after(day: pl.Expr, count: int = 1) -> pl.Expr:
    return day.dt.add_business_days(count, holidays=federal_holidays(), roll="backward" if count > 0 else "forward")
