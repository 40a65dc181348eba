from datetime import date

import pytest

from pitdb.clock.instants import as_instant
from pitdb.tables.daily_returns import daily_returns
from pitdb.tables.prices import PRICES
from pitdb_tests import tiny
from pitdb_tests.prices.stories import COVERED, DAYS, action, bars, covering, story
from pitdb_tests.support import built, frame


def test_a_return_counts_the_split_and_the_dividend_of_its_day():
    told = story(bars(100, 51, 50), [action("split", 1, 2), action("dividend", 1, 1)], COVERED)
    assert told.returns == [None, 0.04, -0.0196]
    assert told.statuses == ["first_day", "total", "total"]


def test_outside_coverage_a_small_move_is_price_only_and_a_large_one_a_break():
    told = story(bars(100, 110, 70, None, 71))
    assert told.returns == [None, 0.1, None, None]
    assert told.statuses == ["first_day", "price_only", "break", "gap"]


def test_coverage_ends_on_its_last_day():
    told = story(bars(100, 60, 36), coverage=covering("split", "dividend", end=DAYS[1]))
    assert told.statuses[1:] == ["total", "break"]


def test_a_correction_makes_a_split_day_valid_outside_coverage():
    assert story(bars(2000, 102), [action("split", 1, 20, source="corrections")]).returns == [None, 0.02]


def test_a_quiet_halving_is_a_missed_split_and_a_busy_one_a_crash():
    assert story(bars(100, 100, {"close": 51, "volume": 2e6}), coverage=COVERED).statuses[2] == "suspected_split"
    assert story(bars(100, 100, {"close": 51, "volume": 9e6}), coverage=COVERED).returns[2] == -0.49
    assert story(bars(100, 100, {"close": 51, "high": 70, "low": 50}), coverage=COVERED).returns[2] == -0.49


def test_a_series_that_flips_between_two_companies_has_no_returns_across_the_flips():
    told = story(bars(90, 7, 7.1, 91, 92), coverage=COVERED)
    assert told.statuses[1:] == ["suspected_flip", "total", "suspected_flip", "total"]
    assert story(bars(90, 38, 91), coverage=COVERED).statuses[2] == "suspected_flip"


def test_a_split_is_not_applied_to_closes_that_were_adjusted_for_it():
    assert story(bars(92, 93), [action("split", 1, 7)], COVERED).statuses[1] == "suspected_double_adjustment"


def test_an_adjusted_file_gives_returns_and_no_levels():
    told = story(bars(5, {"close": 2, "ret": -0.6, "ret_basis": "total"}, basis="total"))
    assert (told.closes, told.returns, told.statuses) == ([None, None], [None, -0.6], ["first_day", "total"])


def test_an_adjusted_close_never_meets_a_traded_one():
    assert story(bars(100, {"close": 99, "basis": "total"})).statuses[1] == "mixed_bases"


def test_an_adjusted_file_bridges_a_split_that_no_list_has():
    adjusted = bars(100, {"close": 102, "ret": 0.02, "ret_basis": "total"}, basis="total", source="files")
    told = story(bars(2000, 102) + adjusted)
    assert (told.closes, told.returns) == ([2000, 102], [None, 0.02])


def test_a_spin_off_counts_once_where_another_source_books_it_as_cash():
    told = story(bars(104.6, 100), [action("split", 1, 1.046), action("dividend", 1, 4.5, source="files")], COVERED)
    assert told.returns[1] == 0


@pytest.mark.parametrize(("last_day", "status"), [(date(2020, 12, 31), "price_only"), (date(2020, 3, 2), "gap")])
def test_a_year_starts_from_the_last_bar_of_the_year_before(last_day, status):
    rows = [{"date": day, "available_at": as_instant(f"{day} 16:00")} for day in (last_day, DAYS[0])]
    given = {PRICES: frame(PRICES, *rows, security_id=1, close=10, available_rule="close")}
    assert built(daily_returns, given, 2021)["ret_status"].to_list() == [status]


def test_a_refetched_list_leaves_the_returns_of_earlier_years_alone(home):
    def fetch(day, *ex_dates):
        listed = "ex_dividend_date,amount\n" + "".join(f"{ex_date},0.5\n" for ex_date in ex_dates)
        tiny.adopt(home, "dividends.csv", listed, as_instant(day), symbol="XYZ")

    tiny.adopt(home, "daily.csv", tiny.daily_csv(date(2020, 12, 1), date(2022, 5, 31)), symbol="XYZ")
    fetch("2022-03-01", "2020-12-15")
    tiny.build(home)
    fetch("2022-05-01", "2020-12-15", "2022-04-14")
    assert tiny.build(home)["daily_returns"] == [2022]
