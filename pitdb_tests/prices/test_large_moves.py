"""Each kind of large move, with and without the witness that settles it."""

import pytest

from pitdb_tests.prices.stories import COVERED, DAYS, action, bars, confirmed, counts, covering, new_cusip, story


def calm(close, volume=1e6):
    return {"close": close, "high": close * 1.01, "low": close * 0.99, "volume": volume}


def adjusted(*closes, **shared):
    """A file that is adjusted for splits, with the returns that its parser would give."""
    steps = zip((None, *closes), closes, strict=False)
    rows = [{"close": close, "ret": last and close / last - 1, "ret_basis": "price"} for last, close in steps]
    return bars(*rows, **{"basis": "split", "source": "files"} | shared)


@pytest.mark.parametrize("coverage", [(), COVERED], ids=["with no list", "with a list that omits it"])
@pytest.mark.parametrize(
    "bar",
    [calm(5.1, 2e7), calm(51, 2e6), calm(66, 1.5e6), {"close": 2400, "high": 2700, "low": 2250, "volume": 5e4}],
    ids=["20 for 1", "2 for 1", "3 for 2", "1 for 30 on a wild day"],
)
def test_a_move_with_the_shape_of_a_split_is_withheld(bar, coverage):
    assert story(bars(100, 100, bar), coverage=coverage).statuses[2] == "suspected_split"


@pytest.mark.parametrize(
    "bar",
    [{"close": 51, "volume": 9e6}, {"close": 51, "high": 70, "low": 50}, {"close": 60}, {"close": 205, "volume": 9e6}],
    ids=["on heavy volume", "during the day", "by no split's ratio", "a takeover"],
)
def test_any_other_move_is_kept_and_marked_unless_a_list_vouches_for_it(bar):
    for coverage, is_unconfirmed in (((), True), (COVERED, False)):
        returns = story(bars(100, 100, bar), coverage=coverage).tables["daily_returns"]
        assert returns.select("ret", "is_unconfirmed").row(2) == (bar["close"] / 100 - 1, is_unconfirmed)


def test_a_stock_may_drift_by_a_split_s_ratio_over_a_long_gap_that_a_list_covers():
    def gap_ret(missing_days):
        return story(bars(100, *[None] * missing_days, 150), coverage=COVERED).tables["daily_returns"]["gap_ret"][1]

    assert (gap_ret(10), gap_ret(200)) == (None, 0.5)


def test_a_correction_confirms_a_move():
    told = story(bars(100, 50), witnesses=confirmed(1))
    assert (told.returns[1], told.verdicts) == (-0.5, [("confirmed", "a correction confirms it")])


def test_share_counts_that_stand_still_clear_a_fall_of_a_split_s_size():
    told = story(bars(100, 50), witnesses=counts(1.01))
    assert (told.returns[1], told.actions) == (-0.5, [])
    assert told.tables["daily_returns"]["is_unconfirmed"][1]


def test_filings_supply_a_split_that_no_list_has():
    told = story(bars(0.2, 0.2, 4.2), coverage=COVERED, witnesses=counts(1 / 29, split=1 / 30))
    assert (told.actions, told.returns[2]) == ([(DAYS[2], "split", 1 / 30)], -0.3)


def test_an_adjusted_file_supplies_a_split_that_no_list_has():
    told = story(bars(2000, 102) + adjusted(100, 102))
    assert (told.closes, told.returns[1], told.actions) == ([2000, 102], 0.02, [(DAYS[1], "split", 20)])


def test_a_fall_near_a_split_s_ratio_is_real_in_an_adjusted_file():
    history = adjusted(30, 30, 20)
    history[2]["volume"] = 5e6
    assert story(history).returns[2] == -0.3333


def test_a_jump_that_another_source_lacks_is_disputed():
    told = story(bars(100, 140, source="alphavantage") + bars(100, 101, source="fmp"), coverage=COVERED)
    assert told.statuses[1] == "disputed"


def test_a_series_that_flips_between_two_companies_has_no_returns_across_the_flips():
    assert story(bars(90, 7, 7.1, 91, 92), coverage=COVERED).returns[1:] == [None, 0.0143, None, 0.011]


def test_of_two_ratios_the_one_that_the_closes_bear_out_wins():
    rivals = [
        action("split", 1, 1 / 8, source="alphavantage"),
        action("split", 1, 1 / 15, source="fmp", raw_sha256="f"),
    ]
    told = story(bars(1, 15), rivals, COVERED)
    assert (told.returns[1], told.logged) == (0, ["the closes bear out another source's ratio"])


def test_a_misdated_split_moves_to_the_day_of_the_jump():
    told = story(bars(90, 90, 90, 30), [action("split", 1, 3)], COVERED)
    assert (told.actions, told.returns[1:]) == ([(DAYS[3], "split", 3)], [0, 0, 0])


def test_a_listed_split_that_never_happened_is_logged():
    told = story(bars(90, 90), [action("split", 1, 3)], COVERED, counts(1.0))
    assert (told.closes, told.returns[1]) == ([90, 90], 0)
    assert told.logged == ["neither the closes nor the share counts show it"]


def test_closes_that_were_adjusted_already_lose_their_levels():
    told = story(bars(91, 92, 93), [action("split", 2, 7)], COVERED)
    assert (told.closes, told.statuses[2]) == ([None, None, 93], "suspected_double_adjustment")
    assert told.returns[1] == 0.011


@pytest.mark.parametrize("level", [100, 25, 400], ids=["once", "twice", "not at all"])
def test_an_adjusted_file_gives_the_traded_closes_however_often_it_applied_a_split(level):
    told = story(adjusted(level, 102), [action("split", 1, 4)], COVERED)
    assert (told.closes, told.returns[1]) == ([400, 102], 0.02)


def test_a_dividend_that_the_price_does_not_bear_out_is_logged():
    told = story(bars(50, 50), [action("dividend", 1, 25)], COVERED)
    assert (told.returns[1], told.logged) == (0, ["the price did not fall by so large a dividend"])
    assert story(bars(50, 26), [action("dividend", 1, 25)], COVERED).returns[1] == 0.02


def test_a_dividend_beside_a_split_may_be_for_each_old_share():
    told = story(bars(20, 75), [action("split", 1, 0.2), action("dividend", 1, 5)], COVERED)
    assert (told.actions[0], told.returns[1]) == ((DAYS[1], "dividend", 25), 0)


@pytest.mark.parametrize("witness", [new_cusip(2), counts(0.02)], ids=["a new CUSIP", "a far smaller count"])
def test_new_shares_after_a_bankruptcy_are_no_gain(witness):
    history = bars(0.4, 0.4, {"close": 17, "high": 40, "low": 10})
    assert story(history, coverage=COVERED, witnesses=witness).statuses[2] == "suspected_new_shares"


def test_a_calm_fall_that_is_no_split_may_be_a_spin_off():
    assert story(bars(calm(100), calm(100), calm(61)), coverage=COVERED).statuses[2] == "suspected_spin_off"
    assert story(bars(calm(100), calm(100), calm(61, 2e7)), coverage=COVERED).returns[2] == -0.39


def test_one_factor_for_a_spin_off_and_a_reverse_split_is_taken_apart():
    told = story(bars(100, 110), [action("split", 1, 0.9091)], COVERED, counts(0.5, split=0.5))
    assert [(kind, round(value, 3)) for _, kind, value in told.actions] == [("spin_off", 1.818), ("split", 0.5)]
    assert told.returns[1] == 0


def test_two_factors_of_one_day_both_count():
    told = story(bars(100, 110), [action("split", 1, 0.5), action("split", 1, 1.8182)], COVERED)
    assert ([kind for _, kind, _ in told.actions], told.returns[1]) == (["spin_off", "split"], 0)


def test_a_stock_dividend_is_a_split():
    assert story(bars(41, 40), [action("split", 1, 1.025)], covering("split")).actions == [(DAYS[1], "split", 1.025)]


def test_closes_that_are_rounded_too_coarsely_give_no_return():
    assert story(bars(0.05, 0.04, basis="rounded")).statuses[1] == "coarse_closes"
