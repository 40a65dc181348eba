"""The files that people really have."""

from datetime import date

import polars as pl
import pytest

from pitdb.datasets.prices import ACTIONS, BARS
from pitdb.sources.files.prices import closes_by_stock, price_table
from pitdb.sources.files.without_prices import action_table
from pitdb_tests import tiny
from pitdb_tests.support import parsed

BAR = "date,close\n2021-01-04,10\n"
FIRST, SECOND = date(2021, 1, 4), date(2021, 1, 5)


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("BRK.B.csv", "BRK.B"),
        ("BF-B (1).csv", "BF.B"),
        ("daily_AAPL.csv", "AAPL"),
        ("daily_adjusted_F.csv", "F"),
        ("AAPL_data.csv", "AAPL"),
    ],
)
def test_a_files_name_gives_its_symbol(name, symbol):
    assert parsed(price_table, BAR.encode(), BARS, name=name, basis="raw")[0]["symbol"].item() == symbol


@pytest.mark.parametrize("name", ["prices.csv", "apple.csv", "DATA.csv", "AAPL_MSFT.csv"])
def test_any_other_name_gives_none(home, name):
    assert "pass --symbol" in tiny.refusals(home, name, BAR, basis="raw")[0]


@pytest.mark.parametrize(
    ("endpoint", "content"),
    [
        (price_table, "date,close,Name\n2021-01-04,10,AA\n2021-01-05,11,AA\n2021-01-05,20,BB\n"),
        (closes_by_stock, "Date,AA,BB\n2021-01-04,10,\n2021-01-05,11,20\n"),
        (closes_by_stock, "AA,BB,Date\n10,,2021-01-04\n11,20,2021-01-05\n"),
        (
            price_table,
            "Ticker,AA,AA,BB,BB\nPrice,Open,Close,Open,Close\nDate,,,,\n2021-01-04,9,10,,\n2021-01-05,9,11,19,20\n",
        ),
        (price_table, "Price,Close,Close\nTicker,AA,BB\nDate,,\n2021-01-04,10,\n2021-01-05,11,20\n"),
    ],
)
def test_several_stocks_in_any_shape(home, endpoint, content):
    rows, _ = parsed(endpoint, content.encode(), BARS, basis="raw")
    assert rows.select("symbol", "date", "close").rows() == [("AA", FIRST, 10), ("AA", SECOND, 11), ("BB", SECOND, 20)]
    assert tiny.refusals(home, "x.csv", content, basis="raw") == []


def test_returns_alone_give_returns_and_no_prices(home):
    tiny.adopt(
        home, "x.csv", "date,ticker,ret\n2021-01-04,AA,\n2021-01-05,AA,0.01\n2021-01-06,AA,-0.02\n", basis="total"
    )
    returns = tiny.build_only(home, "daily_returns").select(pl.col("ret").round(12), "ret_status")
    assert returns.rows() == [(None, "first_day"), (0.01, "total"), (-0.02, "total")]
    assert tiny.dev(home, "prices")["close"].count() == tiny.dev(home, "adjusted_prices").height == 0


def test_plain_lists_of_actions():
    rows, _ = parsed(action_table, b"ticker,ex_date,split,dividend\nAA,2021-01-04,1:10,\nAA,2021-01-05,,0.5\n", ACTIONS)
    assert rows.select("ex_date", "kind", "value").rows() == [(FIRST, "split", 0.1), (SECOND, "dividend", 0.5)]


@pytest.mark.parametrize(("later_split", "dividends"), [(1, [1.0]), (4, []), (0.1, [])])
def test_yfinances_dividends_are_taken_if_its_own_splits_restore_whole_cents(later_split, dividends):
    days = tiny.daily_csv().splitlines()[:0:-1]
    lines = [
        f"{line[:10]},{(close := (50 + at * 0.13) / later_split)},{close},"
        f"{(at == 3) * 0.5 / later_split},{(at == 9) * 2}"
        for at, line in enumerate(days)
    ]
    content = "\n".join(["Date,Close,Adj Close,Dividends,Stock Splits", *lines])
    rows, _ = parsed(price_table, content.encode(), ACTIONS, symbol="AA")
    assert rows.filter(kind="dividend")["value"].to_list() == dividends


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (
            "Date,Ticker,Open,Last\n2021-01-04,AA,1,2\n",
            "Date, Ticker, Open, Last. The nearest layout is that of daily prices, for which it lacks close",
        ),
        ("who;score\nAA;1\n", "Its columns are who, score"),
        ("ticker,start_date,end_date\nAA,2021-01-04,\n", "--index NAME"),
    ],
)
def test_an_unknown_table_is_refused_with_what_it_lacks(home, content, words):
    [cause] = tiny.refusals(home, "x.csv", content)
    assert words in cause
    assert "--table" in cause


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("date,ticker,ret\n2021-01-04,AA,1.2\n2021-01-05,AA,-0.8\n", "write 1% as 0.01"),
        ("Date,Dividends\n2021-01-04,0.2\n", "adjusted for later splits"),
        ("date,AA,BB\n2021-01-04,10,20\n", "pass --basis"),
    ],
)
def test_what_could_be_misread_is_refused(home, content, words):
    assert words in tiny.refusals(home, "AA.csv", content)[0]
