"""Invented bars and actions of one stock, XYZ, taken through every step up to its returns."""

from datetime import date
from types import SimpleNamespace

import polars as pl

from pitdb.clock.calendar import sessions
from pitdb.datasets import prices as datasets
from pitdb.identity.contracts import SYMBOL_HISTORY
from pitdb.tables.action_coverage import ACTION_COVERAGE, action_coverage
from pitdb.tables.corporate_actions import CORPORATE_ACTIONS, corporate_actions
from pitdb.tables.daily_returns import DAILY_RETURNS, daily_returns
from pitdb.tables.prices import FILE_RETURNS, PRICES, prices
from pitdb.tables.split_factors import SPLIT_FACTORS, split_factors
from pitdb_tests.support import built, frame, reasons, run

YEAR = 2021
DAYS = sessions().filter(pl.col("date").dt.year() == YEAR)["date"].to_list()
FOR_EVER = date(2025, 12, 31)


def bars(*closes, **shared):
    """A close for each trading day from the year's first. None leaves a day out, and a dict is a whole bar."""
    rows = [each if isinstance(each, dict) else {"close": each} for each in closes]
    return [{"date": day, "volume": 1e6, **shared, **row} for day, row in zip(DAYS, rows, strict=False) if row["close"]]


def action(kind, day, value, **more):
    return {"kind": kind, "ex_date": DAYS[day], "value": value, **more}


def covering(*kinds, start=None, end=FOR_EVER):
    return [{"kind": kind, "start_date": start, "end_date": end} for kind in kinds]


COVERED = covering("split", "dividend")


def story(bars=(), actions=(), coverage=()):
    adjusted = [{"last_date": max(bar["date"] for bar in bars)}] if any("basis" in bar for bar in bars) else []
    rows = {
        datasets.BARS: bars,
        datasets.ACTIONS: actions,
        datasets.COVERED_DAYS: coverage,
        datasets.SPLIT_ADJUSTED_FILES: adjusted,
    }
    given = {dataset: frame(dataset, *each, symbol="XYZ") for dataset, each in rows.items()}
    given[SYMBOL_HISTORY] = frame(SYMBOL_HISTORY, {"symbol": "XYZ", "security_id": 1, "start_date": date(2000, 1, 1)})
    given[ACTION_COVERAGE] = built(action_coverage, given)
    given[CORPORATE_ACTIONS] = built(corporate_actions, given)
    given[SPLIT_FACTORS] = built(split_factors, given)
    given[PRICES] = built(prices, given, YEAR)
    given[FILE_RETURNS] = built(prices, given, YEAR, FILE_RETURNS)
    given[DAILY_RETURNS] = returns = built(daily_returns, given, YEAR)
    return SimpleNamespace(
        tables={table.name: each for table, each in given.items() if table not in rows},
        closes=given[PRICES]["close"].to_list(),
        returns=returns["ret"].round(4).to_list(),
        statuses=returns["ret_status"].to_list(),
        actions=given[CORPORATE_ACTIONS].select("ex_date", "kind", "value").rows(),
        logged=lambda: (
            reasons(run(prices, given, YEAR)[PRICES]) + reasons(run(corporate_actions, given)[CORPORATE_ACTIONS])
        ),
    )
