from datetime import date, datetime, timedelta

import pandas as pd
import polars as pl
import pytest

from pitdb import Database, PitdbError
from pitdb_tests.reader.invented import invented_release


@pytest.fixture
def db(home):
    return Database(invented_release(home.storage))


def trades(*times, symbol="zzz"):
    return pl.DataFrame({"symbol": symbol, "time": [datetime.fromisoformat(each) for each in times]})


def revenue(db, rows, **options):
    return list(db.join(rows, "fundamentals", at="time", items=["revenue"], period="FY", **options)["revenue"])


def test_each_row_gets_the_latest_period_in_the_version_current_at_its_own_time(db):
    times = ["2020-09-01 08:00", "2019-02-15 16:29", "2019-02-15 16:30", "2020-02-14 16:30", "2020-07-01 00:00"]
    assert revenue(db, trades(*times)) == [115e6, None, 100e6, 120e6, 120e6]


def test_a_symbol_means_its_holder_at_that_time(db):
    with pytest.warns(UserWarning, match="1 of 3 rows got nulls.*ZZZ on 2021-09-01") as warned:
        assert revenue(db, trades("2021-06-30 12:00", "2021-09-01 12:00", "2022-01-03 12:00")) == [115e6, None, 7e6]
    assert [warning.filename for warning in warned] == [__file__]


def test_items_carry_their_own_period_and_time(db):
    row = db.join(trades("2020-03-01 12:00"), at="time", items=["revenue", "assets"], period="FY").row(0, named=True)
    assert (row["assets"], row["assets_period_end"], row["period_end"]) == (
        500e6,
        date(2018, 12, 31),
        date(2019, 12, 31),
    )


@pytest.mark.parametrize("age", ["90d", timedelta(days=90)])
def test_an_old_period_expires(db, age):
    assert revenue(db, trades("2020-03-30 12:00", "2020-03-31 12:00"), max_age=age) == [120e6, None]


def test_dates_need_a_time_of_day(db):
    days = pl.DataFrame({"security_id": 1, "day": [date(2020, 2, 14), date(2020, 2, 15)]})
    with pytest.raises(PitdbError, match="time='open' or time='close'"):
        db.join(days, "prices", at="day")
    assert db.join(days, "prices", at="day", time="open")["close"].to_list() == [13, 14]
    assert db.join(days, "prices", at="day", time="close")["close"].to_list() == [14, 14]


def test_pandas_comes_back_as_pandas_with_its_index(db):
    rows = pd.DataFrame(
        {"symbol": "ZZZ", "time": pd.to_datetime(["2020-02-18", "2020-02-14"]), "note": [[], {}]}, index=["b", "a"]
    )
    joined = db.join(rows, at="time", items=["revenue"], period="FY", time="close")
    assert joined["revenue"].to_dict() == {"b": 120e6, "a": 100e6}
    assert "revenue" not in rows


def test_no_rows_and_null_times_give_no_values(db):
    rows = trades("2020-03-01 12:00")
    assert revenue(db, rows.clear()) == []
    assert revenue(db, pl.concat([rows.clear(1), rows])) == [None, 120e6]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"items": ["revenu"]}, "Did you mean 'revenue'"),
        ({"items": ["revenue"]}, "say over what"),
        ({"items": ["assets"], "max_age": "a year"}, "max_age"),
        ({"items": ["assets"], "at": "tim"}, "Did you mean 'time'"),
    ],
)
def test_mistakes_are_named(db, options, message):
    with pytest.raises(PitdbError, match=message):
        db.join(trades("2020-03-01 12:00"), **{"at": "time", **options})
