from datetime import date

import pytest

from pitdb.clock.instants import as_instant
from pitdb.research.options_snapshots import options_snapshots
from pitdb.tables.corporate_actions import CORPORATE_ACTIONS
from pitdb.tables.earnings import EARNINGS
from pitdb.tables.option_quotes import OPTION_QUOTES
from pitdb.tables.prices import PRICES
from pitdb_tests.support import built, frame

BEFORE, REPORT, AFTER, NEXT_WEEK = (date(2023, 8, day) for day in (2, 3, 4, 11))
AFTER_CLOSE = {
    "report_date": REPORT,
    "base_date": REPORT,
    "reaction_date": AFTER,
    "available_at": as_instant("2023-08-03 16:30"),
}


def pair(day=BEFORE, expiry=AFTER, strike=100.0, call=(2.9, 3.1), put=(1.9, 2.1)):
    terms = {"date": day, "expiry": expiry, "strike": strike}
    legs = {"call": call, "put": put}
    return [terms | {"option_type": side, "bid": quote[0], "ask": quote[1]} for side, quote in legs.items() if quote]


def day_before(quotes, closes=None, actions=()):
    closes = {BEFORE: 101.0, AFTER: 110.0} if closes is None else closes
    given = {
        EARNINGS: frame(EARNINGS, AFTER_CLOSE, security_id=1),
        OPTION_QUOTES: frame(OPTION_QUOTES, *quotes, security_id=1),
        PRICES: frame(PRICES, *({"date": day, "close": close} for day, close in closes.items()), security_id=1),
        CORPORATE_ACTIONS: frame(CORPORATE_ACTIONS, *actions, security_id=1),
    }
    rows = built(options_snapshots, given, 2023)
    assert rows["quote_date"].to_list() == [BEFORE, REPORT, AFTER]
    return rows.row(0, named=True)


def test_it_takes_the_nearest_strike_of_the_first_expiry_after_the_news():
    row = day_before([*pair(expiry=REPORT), *pair(), *pair(strike=105.0), *pair(expiry=NEXT_WEEK, strike=101.0)])
    assert (row["expiry"], row["strike"], row["implied_move"]) == (AFTER, 100, pytest.approx(5 / 101))


@pytest.mark.parametrize(
    ("quotes", "closes", "reason"),
    [
        ([], None, "no chain"),
        (pair(expiry=REPORT), None, "no expiry spans the news"),
        (pair(), {}, "no spot price"),
        (pair(strike=50.0), None, "no strike near the spot"),
        (pair(put=None), None, "no two-sided quote"),
        (pair(put=(0.0, 2.0)), None, "no two-sided quote"),
        (pair(put=(3.0, 2.0)), None, "no two-sided quote"),
    ],
)
def test_what_is_missing_is_null_with_its_reason(quotes, closes, reason):
    row = day_before(quotes, closes)
    assert (row["implied_move"], row["missing_reason"], row["straddle_ret"]) == (None, reason, None)


def test_the_held_straddle_ends_at_its_quotes_or_at_expiry():
    exit_quotes = pair(AFTER, NEXT_WEEK, call=(11.9, 12.0), put=(0.0, 0.1))
    assert day_before([*pair(expiry=NEXT_WEEK), *exit_quotes])["straddle_ret"] == pytest.approx(12 / 5 - 1)
    assert day_before(pair())["straddle_ret"] == pytest.approx(10 / 5 - 1)
    assert day_before(pair(expiry=NEXT_WEEK))["straddle_missing_reason"] == "no exit quote"
    split = {"ex_date": AFTER, "kind": "split", "value": 2.0}
    assert day_before(pair(), actions=[split])["straddle_missing_reason"] == "the contracts were adjusted"
