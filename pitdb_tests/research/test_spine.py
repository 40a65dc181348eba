from datetime import date, timedelta
from statistics import mean, stdev

import polars as pl
import pytest

from pitdb.clock.calendar import sessions
from pitdb.clock.instants import as_instant
from pitdb.engine.checks import check_rows
from pitdb.research.panel.factor_panel import FACTOR_PANEL
from pitdb.research.panel.inputs import MARKET_RETURNS
from pitdb.research.spine.build import earnings_spine
from pitdb.research.spine.contract import EARNINGS_SPINE
from pitdb.research.spine.surprises import surprises
from pitdb.tables.all_splits import ALL_SPLITS
from pitdb.tables.analyst_estimates import ANALYST_ESTIMATES
from pitdb.tables.daily_returns import DAILY_RETURNS
from pitdb.tables.earnings import EARNINGS
from pitdb.tables.economic_series import ECONOMIC_SERIES
from pitdb.tables.fundamentals import ORIGINAL_FILINGS
from pitdb.tables.prices import PRICES
from pitdb_tests.support import built, frame

DAY, NEXT_DAY = date(2021, 6, 2), date(2021, 6, 3)
NEWS_AT = as_instant("2021-06-02 16:30")
REPORT = {
    **{"security_id": 1, "period_end": date(2021, 4, 30), "report_date": DAY, "base_date": DAY},
    **{"reaction_date": NEXT_DAY, "timing": "after_close", "announced_at": NEWS_AT, "available_at": NEWS_AT},
    **{"available_rule": "earnings_8k", "eps_basis": "as_announced", "estimate_is_pit": False},
}
DAYS = sessions().filter(pl.col("date").dt.year() == 2021)["date"]


def spine(given=None, returns=None):
    daily = [{"date": day, "ret": ({NEXT_DAY: 0.10} | (returns or {})).get(day, 0.01)} for day in DAYS]
    inputs = {
        EARNINGS: frame(EARNINGS, REPORT),
        DAILY_RETURNS: frame(DAILY_RETURNS, *daily, security_id=1),
        MARKET_RETURNS: frame(MARKET_RETURNS, *({"date": day} for day in DAYS), market=0.002),
        PRICES: frame(PRICES, {"security_id": 1, "date": NEXT_DAY, "open": 104.0, "close": 110.0}),
    }
    return built(earnings_spine, inputs | (given or {}), 2021)


def test_outcomes_cover_their_own_windows():
    row = spine().row(0, named=True)
    assert row["reaction_ret"] == pytest.approx(0.10)
    assert row["gap_ret"] == pytest.approx(0.04)
    assert row["reaction_excess_ret"] == pytest.approx(0.098)
    assert row["excess_ret_before"] == pytest.approx(1.01**5 - 1.002**5)
    assert row["drift_21d"] == pytest.approx(1.01**21 - 1.002**21)
    assert row["drift_5d_at"] == as_instant("2021-06-10 16:00")


def test_a_window_over_a_day_without_a_return_is_null():
    row = spine(returns={date(2021, 6, 15): None}).row(0, named=True)
    assert (row["drift_5d"] is None, row["drift_21d"] is None) == (False, True)


def test_features_stop_before_the_day_before_the_report():
    def at(time):
        return {"available_at": as_instant(time)}

    panel = [at("2021-05-28 16:00") | {"be_me": 1.0}, at("2021-06-01 16:00") | {"be_me": 2.0}]
    spreads = [
        at("2021-05-28 23:59") | {"date": date(2021, 5, 27), "value": 1.9},
        at("2021-06-01 23:59") | {"date": date(2021, 5, 28), "value": 5.0},
    ]
    estimates = [
        at("2021-04-01") | {"mean": 2.0},
        at("2021-05-20") | {"mean": 2.2},
        at("2021-06-01 09:00") | {"mean": 9.0},
    ]
    quarter = {"security_id": 1, "item": "eps", "period": "Q", "period_end": date(2021, 4, 30)}
    given = {
        FACTOR_PANEL: frame(FACTOR_PANEL, *panel, security_id=1),
        ECONOMIC_SERIES: frame(ECONOMIC_SERIES, *spreads, series_id="BAA10Y"),
        ANALYST_ESTIMATES: frame(ANALYST_ESTIMATES, *estimates, **quarter),
    }
    row = spine(given, returns={date(2021, 6, 1): 0.5}).row(0, named=True)
    assert row["cutoff_at"] == as_instant("2021-06-01")
    assert (row["be_me"], row["credit_spread"]) == (1.0, 1.9)
    assert (row["estimate_revision"], row["run_up_ret"]) == pytest.approx((0.1, 1.01**20 - 1))


def test_a_feature_later_than_its_cutoff_fails_the_check():
    [violation] = check_rows(EARNINGS_SPINE, spine().with_columns(run_up_at="announced_at"), 2021)
    assert violation.check == "no_feature_later_than_its_cutoff"


def test_sue_follows_its_definition_across_a_split():
    eps = [1 + quarter / 10 + (quarter * quarter % 7) / 20 for quarter in range(21)]
    days = [date(2015, 1, 20) + timedelta(days=91 * quarter) for quarter in range(21)]
    split = {"security_id": 1, "value": 4.0, "available_at": as_instant(days[18] - timedelta(days=5))}
    reports = [
        REPORT
        | {"report_date": day, "available_at": as_instant(day), "eps_actual": value / (4 if quarter >= 18 else 1)}
        for quarter, (day, value) in enumerate(zip(days, eps, strict=True))
    ]
    rows = built(surprises, {EARNINGS: frame(EARNINGS, *reports), ALL_SPLITS: frame(ALL_SPLITS, split)})

    def unexpected(quarter):
        changes = [eps[each] - eps[each - 4] for each in range(quarter - 8, quarter + 1)]
        return changes[-1] - mean(changes[:-1])

    assert rows["sue"][-1] == pytest.approx(unexpected(20) / stdev(map(unexpected, range(12, 20))))
    assert rows["sue"][:12].null_count() == 12


def test_a_new_holding_company_is_surprised_against_the_income_of_the_old():
    def last_sue(ciks):
        days = [date(2015, 1, 20) + timedelta(days=91 * quarter) for quarter in range(len(ciks))]
        quarters = [
            {"cik": cik, "period_end": day - timedelta(days=20), "available_at": as_instant(day)}
            for cik, day in zip(ciks, days, strict=True)
        ]
        reports = (REPORT | quarter | {"report_date": day} for quarter, day in zip(quarters, days, strict=True))
        incomes = (quarter | {"value": 100.0 + number * number % 7} for number, quarter in enumerate(quarters))
        given = {
            EARNINGS: frame(EARNINGS, *reports, source="sec"),
            ORIGINAL_FILINGS: frame(ORIGINAL_FILINGS, *incomes, item="net_income", period="Q", unit="USD"),
        }
        return built(surprises, given)["sue"][-1]

    assert (never_reorganized := last_sue([7] * 21)) is not None
    assert last_sue([7] * 20 + [8]) == never_reorganized
