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


def test_outside_coverage_a_return_is_price_only():
    assert story(bars(100, 110)).statuses == ["first_day", "price_only"]
    assert story(bars(100, 101, 102), coverage=covering("split", "dividend", end=DAYS[1])).statuses[1:] == [
        "total",
        "price_only",
    ]


def test_a_halt_has_no_daily_return_but_its_two_ends_are_linked():
    returns = story(bars(100, None, 92), coverage=COVERED).tables["daily_returns"]
    assert returns.select("ret", "ret_status", "gap_ret").row(1) == (None, "gap", pytest.approx(-0.08))


def test_a_long_gap_is_linked_only_where_it_cannot_hide_a_split():
    def gap_ret(**given):
        return story(bars(100, *[None] * 40, 90), **given).tables["daily_returns"]["gap_ret"][1]

    assert (gap_ret(), gap_ret(coverage=COVERED)) == (None, pytest.approx(-0.1))


def test_a_correction_makes_a_split_day_valid_outside_coverage():
    assert story(bars(2000, 102), [action("split", 1, 20, source="corrections")]).returns == [None, 0.02]


def test_an_adjusted_file_gives_returns_and_no_levels():
    told = story(bars(5, {"close": 4, "ret": -0.2, "ret_basis": "total"}, basis="total"))
    assert (told.closes, told.returns, told.statuses) == ([None, None], [None, -0.2], ["first_day", "total"])


def test_an_adjusted_close_never_meets_a_traded_one():
    assert story(bars(100, {"close": 99, "basis": "total"})).statuses[1] == "mixed_bases"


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
