"""The panel's input tables for a few invented stocks, put straight into a dev build.

Fiscal years, reports and splits are staggered, so that every month end has news on both sides of it.
"""

from datetime import UTC, date, datetime, time, timedelta

import numpy as np
import polars as pl

from pitdb.clock.availability import at_close, at_ex_date, at_finra_publication
from pitdb.clock.calendar import sessions, trading_day_on_or_before
from pitdb.contract.years import UNDATED
from pitdb.engine.catalog import built_in
from pitdb.engine.dev import Built, Recipe
from pitdb.engine.materialize import materialize
from pitdb.engine.running import year_of
from pitdb.engine.workspace import Workspace
from pitdb.research.panel.factor_panel import factor_panel
from pitdb.research.panel.inputs import BALANCES, FLOWS
from pitdb.research.panel.monthly_returns import monthly_returns
from pitdb.research.panel.stock_months import stock_months
from pitdb.store.parts import write_part

STEPS = (stock_months, monthly_returns, factor_panel)
FIRST_DAY, LAST_DAY = date(2014, 12, 1), date(2020, 2, 14)
STOCKS = range(1, 19)
DEAD, DIES_ON = 18, date(2019, 12, 12)
MONTH_ENDS = pl.date_range(date(2013, 1, 1), LAST_DAY, "1mo", eager=True).dt.month_end().to_list()


def noon(day, later=0):
    return datetime.combine(day + timedelta(later), time(17), UTC)


def as_table(name, rows, **shared):
    """Rows with the declared columns, of which the rest are null."""
    schema = built_in().tables[name].schema
    rows = rows if isinstance(rows, pl.DataFrame) else pl.DataFrame(rows, infer_schema_length=None)
    rows = rows.with_columns(pl.lit(value).alias(key) for key, value in shared.items())
    return pl.concat([schema.to_frame(), rows], how="diagonal_relaxed").select(schema.names()).cast(schema)


def invent():
    random = np.random.default_rng(0)
    listed = [{"security_id": each, "cik": each, "start_date": FIRST_DAY} for each in STOCKS]
    since = {"available_at": noon(date(2010, 1, 1))}
    industries = [
        {"cik": each, "sic": sic, "available_at": noon(day)}
        for each in STOCKS
        for sic, day in ((2000, FIRST_DAY), (3571, date(2019, 12, 20)))
    ]
    coverage = [{**each, "kind": kind, "end_date": LAST_DAY} for each in listed for kind in ("split", "dividend")]
    death = {"security_id": DEAD, "date": DIES_ON, "is_performance": True, "available_at": noon(DIES_ON, 1)}
    return {
        "security": as_table("security", listed, kind="common", is_primary=True, **since),
        "kind_history": as_table("kind_history", listed, kind="common", is_primary=True, **since),
        "issuer_history": as_table("issuer_history", listed, **since),
        "symbol_history": as_table("symbol_history", [{**each, "symbol": f"S{each['cik']}"} for each in listed]),
        "industry_history": as_table("industry_history", industries),
        "action_coverage": as_table("action_coverage", coverage, start_date=date(2010, 1, 1)),
        "delistings": as_table("delistings", [death]),
        **_trading(random),
        "fundamentals": as_table("fundamentals", [row for each in STOCKS for row in _statements(each, random)]),
        "earnings": as_table("earnings", _reports()),
        **_ownership(random),
    }


def split_day(stock):
    return date(2019, 12, 16) if stock == 2 else date(2019, 7, 15) if stock == 1 else date.max


def _trading(random):
    days = sessions().filter(pl.col("date").is_between(FIRST_DAY, LAST_DAY))["date"].to_list()
    market, bars, actions = random.normal(0, 0.01, len(days)), [], []
    for stock in STOCKS:
        close, own = 20.0 + stock, random.normal(0, 0.012, len(days))
        for index, day in enumerate(day for day in days if stock != DEAD or day <= DIES_ON):
            ret = market[index] * (0.5 + stock / 12) + own[index]
            split, dividend = 2.0 if day == split_day(stock) else 1.0, 0.1 if index % 63 == stock else 0.0
            close = close * (1 + ret) / split - dividend
            volume = 0.0 if index % 50 == stock else float(random.integers(10_000, 90_000))
            status = {"ret": ret, "ret_status": "total"} if index else {"ret": None, "ret_status": "first_day"}
            bars.append({"security_id": stock, "date": day, "close": close, "volume": volume, **status})
            actions += [{"security_id": stock, "ex_date": day, "kind": "split", "value": split}] * (split != 1)
            actions += [{"security_id": stock, "ex_date": day, "kind": "dividend", "value": dividend}] * (dividend > 0)
    dated = pl.DataFrame(bars).with_columns(at_close(pl.col("date")))
    return {
        "prices": as_table("prices", dated),
        "daily_returns": as_table("daily_returns", dated),
        "corporate_actions": as_table(
            "corporate_actions", pl.DataFrame(actions).with_columns(at_ex_date(pl.col("ex_date")))
        ),
    }


def _statements(stock, random):
    """Filed after 50 days. Assets are restated 45 days after that."""
    for end in MONTH_ENDS[stock % 3 :: 3]:
        filed = {"cik": stock, "period_end": end, "unit": "USD", "available_at": noon(end, 50), "superseded_at": None}
        figures = [("instant", item, 1e7) for item in BALANCES if item not in ("assets", "equity")]
        figures += [("instant", "equity", 2e7 * 10 ** (stock % 3)), *(("TTM", item, 3e7) for item in FLOWS)]
        figures += [("Q", "revenue", 1e7), ("Q", "net_income", 1e6)]
        for period, item, size in figures:
            yield {**filed, "period": period, "item": item, "value": round(size * random.uniform(1, 2))}
        assets = {**filed, "period": "instant", "item": "assets", "value": round(5e8 * random.uniform(1, 2))}
        yield {**assets, "superseded_at": noon(end, 95)}
        yield {**assets, "value": assets["value"] + 1e7, "available_at": noon(end, 95)}
        cover = end + timedelta(45)
        count = round(1e7 * random.uniform(1, 1.1)) * (2 if cover >= split_day(stock) else 1)
        count = {"item": "shares_outstanding", "period_end": cover, "unit": "shares", "value": count}
        yield {**filed, "period": "instant", "split_basis_date": cover, **count}


def _reports():
    """Before the open of a month's last trading day, so that each window ends in the next month."""
    rows = [{"security_id": each, "day": end} for each in STOCKS for end in MONTH_ENDS[each % 3 :: 3]]
    day = trading_day_on_or_before(pl.col("day"))
    return pl.DataFrame(rows).with_columns(
        report_date=day, reaction_date=day, available_at=at_close(day).at - pl.duration(hours=8)
    )


def _ownership(random):
    stock_months = [(each, end) for each in STOCKS for end in MONTH_ENDS[-24:]]
    short = pl.DataFrame(
        {"security_id": each, "day": day, "shares_short": int(random.integers(1e5, 9e5))}
        for each, end in stock_months
        for day in (end.replace(day=15), end)
    ).with_columns(settlement_date=trading_day_on_or_before(pl.col("day")), days_to_cover=pl.col("shares_short") / 5e4)
    trades = [
        {"cik": each, "transaction_date": end, "transaction_code": code, "available_at": noon(end, 2)}
        for each, end in stock_months
        for code in random.choice(["P", "S", "A"], 2).tolist()
    ]
    holdings = [
        {
            **{"security_id": each, "period_end": end, "manager_cik": manager, "kind": "shares"},
            **{"shares": float(random.integers(1e5, 9e5)), "available_at": noon(end, 15 * manager)},
        }
        for each, end in stock_months
        for manager in range(1, 6)
        if end.month % 3 == 0 and random.random() < 0.7
    ]
    return {
        "short_interest": as_table(
            "short_interest", short.with_columns(at_finra_publication(pl.col("settlement_date")))
        ),
        "insider_trades": as_table("insider_trades", trades, is_derivative=False),
        "institutional_holdings": as_table("institutional_holdings", holdings, value_status="agrees"),
    }


def store(home, tables):
    workspace = Workspace(home)
    for name, rows in tables.items():
        table = built_in().tables[name]
        years = rows.group_by(year_of(table)) if table.dated_by else [((UNDATED,), rows)]
        parts = [write_part(home.storage, f"tables/{name}", each, year) for (year,), each in sorted(years)]
        step = built_in().step_of(table)
        before = workspace.dev.built(step).get(UNDATED)
        workspace.dev.save(step, {UNDATED: Built(Recipe("", []), {**(before.parts if before else {}), name: parts})})


def build(home, steps=STEPS, among=None):
    """The outcome of each step, up to the first that fails."""
    workspace, outcomes = Workspace(home), []
    for step in steps:
        outcomes.append(materialize(workspace, step, among))
        if outcomes[-1].violations:
            break
    return outcomes


def panel_of(home, tables=None, among=None):
    store(home, tables or {})
    assert [str(each) for each in build(home, among=among)[-1].violations] == []
    return Workspace(home).dev.scan(factor_panel.tables[0]).collect()
