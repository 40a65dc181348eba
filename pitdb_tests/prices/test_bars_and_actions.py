from datetime import UTC, date, datetime

import pytest

from pitdb_tests.prices.stories import COVERED, DAYS, action, bars, covering, story

EARLIER = {"captured_at": datetime(2021, 1, 4, 22, tzinfo=UTC), "raw_sha256": "1" * 64}


def test_the_best_source_wins_and_a_rival_that_disagrees_is_logged():
    quotes = bars(10.01, 20.01, 30, source="alphavantage", endpoint="quote")
    told = story(bars(10, source="alphavantage") + bars(11, 20, source="fmp") + quotes)
    assert told.closes == [10, 20, 30]
    assert told.logged == ["the close is over 1% from that of a better or newer source"]


def test_the_newest_capture_corrects_an_older_one():
    assert story(bars(10.05, **EARLIER) + bars(10)).closes == [10]


@pytest.mark.parametrize(
    ("bar", "reason"),
    [
        ({"close": -1}, "the close is not positive"),
        ({"close": 10, "volume": -5}, "a price or the volume is negative"),
        ({"close": 10, "high": 9, "low": 11}, "the high is below the low"),
        ({"close": 100, "high": 10.5, "low": 9.5}, "the close is far outside the day's range"),
        ({"close": 10, "date": date(2021, 1, 2)}, "the exchange was closed that day"),
        ({"close": 10, "captured_at": datetime(2021, 1, 4, 18, tzinfo=UTC)}, "the bar was captured before the close"),
    ],
)
def test_an_unsound_bar_is_logged(bar, reason):
    told = story(bars(bar))
    assert (told.closes, told.logged) == ([], [reason])


@pytest.mark.parametrize(
    ("splits", "coverage", "closes"),
    [
        ([action("split", 1, 4)], COVERED, [100, 26, 27]),
        ([action("split", 1, 4)], covering("split", start=DAYS[1]), [None, 26, 27]),
        ([action("split", 1, 4)], covering("split", end=DAYS[9]), [None] * 3),
        # The file may have been saved before this split or after it.
        ([action("split", 9, 4)], COVERED, [None] * 3),
    ],
)
def test_split_adjusted_bars_are_put_back_only_where_the_splits_are_known(splits, coverage, closes):
    assert story(bars(25, 26, 27, basis="split"), splits, coverage).closes == closes


@pytest.mark.parametrize(
    ("given", "kind", "value"),
    [
        (7.00000700001, "split", 7),
        (0.3333, "split", 1 / 3),
        (1.3333, "split", 1.3333),
        (1.05, "split", 1.05),
        (1.046, "spin_off", 1.046),
    ],
)
def test_a_vendors_split_factor_is_read_for_what_it_is(given, kind, value):
    assert story(actions=[action("split", 1, given)]).actions == [(DAYS[1], kind, value)]


def test_two_dividends_of_one_day_add_up_but_a_repeat_does_not():
    listed = [action("dividend", 1, value) for value in (3, 0.08, 0.08)]
    assert story(actions=[*listed, action("dividend", 1, 3.08, **EARLIER)]).actions == [(DAYS[1], "dividend", 3.08)]


def test_a_split_that_two_sources_date_differently_applies_once():
    told = story(actions=[action("split", 1, 2, source="fmp"), action("split", 2, 2, source="files")])
    assert told.actions == [(DAYS[2], "split", 2)]


def test_an_announced_dividend_stands_until_a_later_list_lacks_it():
    announced = [action("dividend", 5, 1, **EARLIER)]
    assert story(actions=announced, coverage=covering("dividend", end=DAYS[0])).actions == [(DAYS[5], "dividend", 1)]
    assert story(actions=announced, coverage=COVERED).actions == []


def test_coverage_that_touches_is_one_span():
    spans = [
        covering("split", start=DAYS[first], end=DAYS[last])[0] for first, last in ((0, 4), (1, 2), (5, 6), (8, 9))
    ]
    stored = story(coverage=spans).tables["action_coverage"]
    assert stored.select("start_date", "end_date").rows() == [(DAYS[0], DAYS[6]), (DAYS[8], DAYS[9])]
