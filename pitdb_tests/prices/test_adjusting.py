from types import SimpleNamespace

import duckdb
import polars as pl
import pytest

from pitdb.clock.instants import as_instant
from pitdb.contract.visibility import current_at
from pitdb.errors import UsageError
from pitdb.reader import analytics
from pitdb.reader.prices import Bars
from pitdb_tests.prices.stories import COVERED, DAYS, action, bars, story
from pitdb_tests.support import CAPTURED_AT

SPLIT_THEN_DIVIDEND = (bars(100, 50, 49), [action("split", 1, 2), action("dividend", 2, 1)], COVERED)


def adjusted(told, adjust, at="2022-01-01", column="close"):
    release = SimpleNamespace(tables=told.tables)
    stored = SimpleNamespace(release=release, at=lambda name, time: current_at(told.tables[name].lazy(), {}, time))
    rows = Bars(stored, as_instant(at), [1]).adjusted(adjust)
    return rows[column].round(2).to_list()


def view(told, name):
    with duckdb.connect() as connection:
        for table, rows in told.tables.items():
            connection.register(table, rows)
        analytics.create_view(connection, name)
        return connection.sql(f"from analytics.{name} order by date").pl()


def test_each_adjustment():
    told = story(*SPLIT_THEN_DIVIDEND)
    assert adjusted(told, "none") == [100, 50, 49]
    assert adjusted(told, "split") == [50, 50, 49]
    assert adjusted(told, "total") == [49, 49, 49]
    assert adjusted(told, "split", column="volume") == [2e6, 1e6, 1e6]
    with pytest.raises(UsageError, match="'none', 'split' or 'total'"):
        adjusted(told, "both")


def test_an_action_adjusts_nothing_before_its_ex_date_opens():
    told = story(*SPLIT_THEN_DIVIDEND)
    assert adjusted(told, "total", f"{DAYS[1]} 09:29") == [100]
    assert adjusted(told, "total", f"{DAYS[1]} 09:30") == [50]


def test_nothing_is_adjusted_across_a_jump_that_may_be_an_unrecorded_split():
    assert adjusted(story(bars(2000, 102, 103)), "split") == [None, 102, 103]
    assert adjusted(story(bars(100, 60, None, 84), coverage=COVERED), "split") == [100, 60, 84]
    assert adjusted(story(bars(100, *[None] * 9, 10), coverage=COVERED), "split") == [None, 10]


def test_adjusted_closes_come_back_from_the_capture_of_their_file():
    told = story(bars(25, 26, basis="split"))
    assert adjusted(told, "split") == [None, None]
    assert adjusted(told, "split", CAPTURED_AT) == [25, 26]
    assert adjusted(told, "none", CAPTURED_AT) == [None, None]


def test_the_moving_average_is_on_each_days_share_basis():
    told = story(bars(*[100] * 20, 60), [action("split", 20, 2)], COVERED)
    assert view(told, "price_analytics")["moving_average_20d"].to_list() == [None] * 19 + [100, 50.5]


def test_the_moving_average_waits_for_twenty_closes_after_a_break():
    told = story(bars(*[2000] * 20, *[100] * 20))
    assert view(told, "price_analytics")["moving_average_20d"].to_list()[19:] == [2000] + [None] * 19 + [100]
    listed = view(told, "return_breaks").select(pl.exclude("security_id"))
    assert listed.rows() == [("XYZ", DAYS[20], "suspected_split", 2000, 100)]
