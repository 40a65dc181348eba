"""Invented bars and actions of one stock, XYZ, taken through every step up to its returns."""

from datetime import date
from types import SimpleNamespace

import polars as pl

from pitdb.clock.calendar import sessions
from pitdb.contract.years import UNDATED
from pitdb.datasets import prices as datasets
from pitdb.identity.contracts import CONFIRMATIONS, SYMBOL_HISTORY
from pitdb.tables.action_coverage import action_coverage
from pitdb.tables.corporate_actions import CORPORATE_ACTIONS, corporate_actions
from pitdb.tables.cusip_links import CUSIP_HOLDERS
from pitdb.tables.daily_returns import DAILY_RETURNS, daily_returns
from pitdb.tables.large_moves import LARGE_MOVES
from pitdb.tables.price_steps import price_steps
from pitdb.tables.prices import PRICES, prices
from pitdb.tables.share_changes import SHARE_CHANGES
from pitdb.tables.split_factors import split_factors
from pitdb.tables.wrong_bases import wrong_bases
from pitdb_tests.support import frame, reasons, run, stored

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


def counts(growth, split=1.0):
    """Two share counts on either side of the year's first weeks, and the split that later filings restate for."""
    span = {"start_date": date(YEAR - 1, 11, 2), "end_date": date(YEAR, 2, 15)}
    return {SHARE_CHANGES: [{**span, "cik": 7, "growth": growth, "split": split}]}


def confirmed(day):
    return {CONFIRMATIONS: [{"date": DAYS[day]}]}


def new_cusip(day):
    return {CUSIP_HOLDERS: [{"cusip": "old", "date": DAYS[0]}, {"cusip": "new", "date": DAYS[day]}]}


def story(bars=(), actions=(), coverage=(), witnesses=None):
    adjusted = [{"last_date": max(bar["date"] for bar in bars)}] if any("basis" in bar for bar in bars) else []
    rows = {
        datasets.BARS: bars,
        datasets.ACTIONS: actions,
        datasets.COVERED_DAYS: coverage,
        datasets.SPLIT_ADJUSTED_FILES: adjusted,
    }
    given = {dataset: frame(dataset, *each, symbol="XYZ") for dataset, each in rows.items()}
    given[SYMBOL_HISTORY] = frame(SYMBOL_HISTORY, {"symbol": "XYZ", "security_id": 1, "start_date": date(2000, 1, 1)})
    given |= {table: frame(table, *each, security_id=1) for table, each in (witnesses or {}).items()}
    logged = []
    for step in (action_coverage, price_steps, corporate_actions, split_factors, wrong_bases, prices, daily_returns):
        results = run(step, given, year := YEAR if step.yearly else UNDATED)
        given |= {table: stored(table, results[table], year) for table in step.tables}
        logged += [
            reason for table in (CORPORATE_ACTIONS, PRICES) if table in results for reason in reasons(results[table])
        ]
    returns = given[DAILY_RETURNS]
    return SimpleNamespace(
        tables={table.name: each for table, each in given.items() if table not in rows},
        closes=given[PRICES]["close"].to_list(),
        returns=returns["ret"].round(4).to_list(),
        statuses=returns["ret_status"].to_list(),
        actions=given[CORPORATE_ACTIONS].select("ex_date", "kind", "value").rows(),
        verdicts=given[LARGE_MOVES].select("verdict", "grounds").rows(),
        logged=logged,
    )
