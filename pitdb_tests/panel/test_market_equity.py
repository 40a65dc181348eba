"""Market equity from invented companies' files, most with split-adjusted prices and no list of splits."""

import json
from datetime import UTC, date, datetime, timedelta

import polars as pl
import pytest

import pitdb
from pitdb.clock.calendar import sessions
from pitdb.release.promotion import promote
from pitdb.store.home import Home
from pitdb_tests import tiny
from pitdb_tests.sources.covers import count, fact, page

QUARTER_ENDS = pl.date_range(date(2020, 1, 1), date(2021, 9, 1), "1mo", eager=True).dt.month_end()[2::3].to_list()
SPLIT_DAY, LAST_DAY = date(2021, 3, 15), date(2021, 11, 30)
BEFORE, AFTER = date(2020, 11, 30), date(2021, 6, 30)
WORTH = 4e9


def trading_days(first, last):
    return sessions().filter(pl.col("date").is_between(first, last))["date"]


def splits_by(day):
    return 2 if day >= SPLIT_DAY else 1


def company_facts(cik, *, last=LAST_DAY, ordinary_shares=1, cover=None):
    """A company of 50 million shares that splits them in two. Each report repeats the year before's average count."""
    facts = {}
    for end in (end for end in QUARTER_ENDS if end + timedelta(40) < last):
        filed = end + timedelta(40)
        shares, filing = 5e7 * ordinary_shares * splits_by(filed), {"accn": f"{cik:010}-{filed:%y-%m%d}00"}
        filing |= {"filed": filed, "form": "10-K" if end.month == 6 else "10-Q"}
        quarters = [
            {"start": day.replace(month=day.month - 2, day=1), "end": day} for day in (end, end.replace(end.year - 1))
        ]
        figures = [
            ("us-gaap", "Assets", "USD", {"end": end}, 3e9),
            ("us-gaap", "StockholdersEquity", "USD", {"end": end}, 1e9),
            ("us-gaap", "CommonStockSharesOutstanding", "shares", {"end": end}, shares),
            ("dei", "EntityCommonStockSharesOutstanding", "shares", {"end": filed - timedelta(5)}, cover or shares),
            *(
                ("us-gaap", "WeightedAverageNumberOfSharesOutstandingBasic", "shares", each, shares)
                for each in quarters
            ),
            *[("dei", "EntityPublicFloat", "USD", {"end": end}, 0.9 * WORTH)] * (end.month == 6),
        ]
        for taxonomy, concept, unit, period, value in figures:
            units = facts.setdefault(taxonomy, {}).setdefault(concept, {"units": {unit: []}})["units"]
            units[unit].append(period | {"val": value} | filing)
    return json.dumps({"cik": cik, "entityName": f"Invented {cik}", "facts": facts}, default=str)


def yahoo_file(*, last=LAST_DAY, times_applied=1):
    days = trading_days(date(2020, 6, 1), last)
    closes = {day: 40 if day >= SPLIT_DAY else 80 / 2**times_applied for day in days}
    return "Date,Close,Adj Close,Volume\n" + "".join(f"{day},{close},{close},100000\n" for day, close in closes.items())


COMPANIES = {
    "LIVE": ({}, {}),
    "DEAD": ({"last": date(2021, 6, 1)}, {"last": date(2021, 7, 20)}),
    "NONE": ({}, {"times_applied": 0}),
    "TWO": ({}, {"times_applied": 2}),
    "ADR": ({"ordinary_shares": 400}, {}),
    "SLIP": ({"cover": 200}, {}),
}


def adopt_three_classes(home, tickers):
    """A trades at 10 and C at 9. B does not trade, and converts to 5 of C."""
    for symbol, close in (("CLA", 10), ("CLC", 9)):
        tickers[symbol] = {"cik_str": 7, "ticker": symbol, "title": "Invented Classes"}
        bars = f"date,close\n2020-10-30,{close}\n" + "".join(
            f"{day},{close}\n" for day in trading_days(date(2020, 11, 2), BEFORE)
        )
        tiny.adopt(home, f"{symbol}.csv", bars, symbol=symbol, basis="raw")
    counts = (count("A", "1,000"), count("B", "100"), count("C", "2,000"), fact("CommonStockConversionRate", "5", "B"))
    cover = page(*counts, fact("TradingSymbol", "CLA", "A"), fact("TradingSymbol", "CLC", "C"))
    tiny.adopt(home, "cover.htm", cover, datetime(2020, 11, 5, tzinfo=UTC))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home, captured_at = Home(tmp_path_factory.mktemp("companies") / "home"), datetime(2021, 12, 1, tzinfo=UTC)
    tickers = {}
    for cik, (symbol, (filings, prices)) in enumerate(COMPANIES.items(), start=9_000_001):
        tickers[str(len(tickers))] = {"cik_str": cik, "ticker": symbol, "title": f"Invented {cik}"}
        tiny.adopt(home, f"CIK{cik:010}.json", company_facts(cik, **filings), captured_at)
        tiny.adopt(home, f"{symbol}.csv", yahoo_file(**prices), captured_at)
    adopt_three_classes(home, tickers)
    tiny.adopt(home, "company_tickers.json", json.dumps(tickers), captured_at)
    tiny.build(home)
    promote(home)
    return home


@pytest.fixture(scope="module")
def row(home):
    panel = tiny.dev(home, "factor_panel").join(tiny.dev(home, "symbol_history"), on="security_id")
    return lambda symbol, month_end: panel.filter(symbol=symbol, month_end=month_end).row(0, named=True)


@pytest.mark.parametrize("month_end", [BEFORE, AFTER])
@pytest.mark.parametrize("symbol", ["LIVE", "DEAD", "NONE", "TWO"])
def test_an_adjusted_file_and_the_filings_give_market_equity_on_both_sides_of_a_split(row, symbol, month_end):
    found = row(symbol, month_end)
    assert (found["market_equity"], found["be_me"], found["close"]) == (WORTH, 0.25, None)
    assert found["market_equity_status"] == "agrees_with_float"


def test_a_split_between_the_count_and_the_month_end_needs_no_day(row):
    assert row("LIVE", date(2021, 3, 31))["market_equity"] == WORTH


def test_dollar_volume_needs_no_splits(row):
    assert row("LIVE", BEFORE)["dolvol_126d"] == 4e6


def test_a_count_that_the_float_contradicts_gives_a_null_with_its_reason(row):
    found = row("ADR", BEFORE)
    assert (found["market_equity"], found["market_equity_status"]) == (None, "contradicts_float")


def test_the_balance_sheet_s_count_stands_in_for_a_slip_on_the_cover(row):
    assert row("SLIP", BEFORE)["market_equity"] == WORTH


def test_each_class_counts_at_its_own_price_or_its_conversion_rate(row):
    assert row("CLA", BEFORE)["market_equity"] == pytest.approx(1000 * 10 + 100 * 5 * 9 + 2000 * 9)


def test_a_snapshot_adjusts_for_a_split_that_only_filings_show_once_they_show_it(home):
    def first_count(time, adjust):
        return (
            pitdb.connect(home.path).as_of(time).fundamentals("LIVE", ["shares_outstanding"], adjust=adjust)["value"][0]
        )

    assert [first_count(*asked) for asked in ((BEFORE, "split"), (AFTER, "none"), (AFTER, "split"))] == [5e7, 5e7, 1e8]
