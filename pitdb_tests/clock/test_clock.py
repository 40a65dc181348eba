from datetime import UTC, date, datetime

import polars as pl
import pytest

from pitdb.clock import availability, calendar
from pitdb.clock.instants import INSTANT, as_instant, day_of, is_before_day
from pitdb.errors import UsageError


@pytest.mark.parametrize(
    ("moment", "instant"),
    [
        ("2020-01-31", datetime(2020, 1, 31, 5, tzinfo=UTC)),
        (date(2020, 7, 31), datetime(2020, 7, 31, 4, tzinfo=UTC)),
        ("2020-07-31 16:00", datetime(2020, 7, 31, 20, tzinfo=UTC)),
        ("2020-07-31T16:00Z", datetime(2020, 7, 31, 16, tzinfo=UTC)),
    ],
)
def test_a_bare_date_is_midnight_and_a_bare_time_is_new_yorks(moment, instant):
    assert as_instant(moment) == instant


def test_an_instant_is_before_a_day_by_new_yorks_clock_in_winter_and_summer():
    hours = pl.datetime_range(date(2021, 3, 11), date(2021, 3, 18), "30m", time_zone="UTC", eager=True)
    days = pl.date_range(date(2021, 3, 10), date(2021, 3, 19), eager=True)
    pairs, at, day = hours.to_frame("at").join(days.to_frame("day"), how="cross"), pl.col("at"), pl.col("day")
    assert pairs.select(is_before_day(at, day)).equals(pairs.select(day_of(at) < day))


@pytest.mark.parametrize("moment", ["03/04/2021", "yesterday", "", 2020])
def test_anything_else_is_refused(moment):
    with pytest.raises(UsageError, match="not a date or a time"):
        as_instant(moment)


@pytest.mark.parametrize(
    ("rule", "day", "public"),
    [
        (availability.at_close, date(2020, 11, 27), "2020-11-27 13:00"),
        (availability.at_ex_date, date(2020, 8, 30), "2020-08-31 09:30"),
        (availability.at_next_open, date(2021, 1, 15), "2021-01-19 09:30"),
        (availability.at_end_of_next_trading_day, date(2025, 10, 10), "2025-10-14 23:59:59"),
        (availability.at_finra_publication, date(2021, 1, 15), "2021-01-27 16:40"),
        (availability.at_open_interest_publication, date(2025, 9, 5), "2025-09-08 06:30"),
    ],
)
def test_rules_follow_the_exchanges_calendar(rule, day, public):
    assert pl.select(rule(pl.lit(day)).at).item() == as_instant(public)


@pytest.mark.parametrize(
    ("accepted", "public"),
    [("2023-08-04 16:30", "2023-08-04 16:30"), ("2023-08-03 18:04", "2023-08-04 06:00"), (None, "2023-08-04 23:59:59")],
)
def test_a_filing_is_public_on_acceptance_but_not_before_its_filing_date(accepted, public):
    rule = availability.at_filing(pl.lit(accepted and as_instant(accepted), INSTANT), pl.lit(date(2023, 8, 4)))
    assert pl.select(rule.at).item() == as_instant(public)


def test_days_outside_the_calendar_have_no_close():
    days = pl.DataFrame({"day": [date(1900, 1, 2), date(2001, 9, 12), date(2099, 1, 2)]})
    assert days.select(calendar.close_of(pl.col("day"))).to_series().to_list() == [None] * 3
