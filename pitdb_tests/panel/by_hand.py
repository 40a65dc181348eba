"""Every factor worked out again from the public tables, day by day in plain Python and NumPy.

It shares no code with the panel. NaN stands for a missing value.
"""

from calendar import monthrange
from datetime import date, timedelta
from functools import cache
from math import isnan, nan, prod

import numpy as np
import polars as pl


def month_end(day, back=0):
    year, month = divmod(day.year * 12 + day.month - 1 - back, 12)
    return date(year, month + 1, monthrange(year, month + 1)[1])


def zero(value):
    return 0 if isnan(value) else value


def over(numerator, denominator):
    return numerator / denominator if denominator > 0 else nan


def reported(*values):
    return nan if all(map(isnan, values)) else sum(map(zero, values))


def at_least(count, values):
    values = np.array([each for each in values if not isnan(each)])
    return values if len(values) >= count else np.array([nan] * 3)


class Market:
    """Takes each month's members, sizes and book-to-market ratios from the panel, where they are checked too."""

    def __init__(self, table):
        self.table = table
        self.panel = (
            table("factor_panel")
            .select("security_id", "month_end", "cutoff_at", "is_trading", "market_equity", "be_me")
            .collect()
        )
        self.returns = table("daily_returns").select("security_id", "date", "ret").collect()
        self.sessions = table("trading_calendar").collect()["date"].to_list()
        self.month = cache(self._month)

    def days(self, end, months=1):
        start = month_end(end, months)
        return [day for day in self.sessions if start < day <= end]

    def on(self, day):
        return self.month(month_end(day)).get(day, (nan, nan, nan))

    def _month(self, end):
        members = self.panel.filter("is_trading", month_end=month_end(end, 1)).to_dicts()
        weights = {each["security_id"]: each["market_equity"] for each in members if each["market_equity"]}
        sortable = [each for each in members if each["be_me"]]
        if len(weights) < max(5, len(members) / 2):
            weights, sortable = {each["security_id"]: 1 for each in members}, []

        def slice_of(name, low, high):
            ranked = sorted(sortable, key=lambda each: each[name])
            return {each["security_id"] for at, each in enumerate(ranked) if low < (at + 0.5) / len(ranked) <= high}

        sizes = [slice_of("market_equity", 0, 0.5), slice_of("market_equity", 0.5, 1)]
        values = [slice_of("be_me", *ends) for ends in ((0, 0.2999999), (0.2999999, 0.7), (0.7, 1))]
        days = self.returns.filter(pl.col("date").is_between(end.replace(day=1), end)).drop_nulls()
        factors = {}
        for (day,), rows in days.group_by("date"):
            returns = {stock: ret for stock, _, ret in rows.rows() if stock in weights}

            def mean(stocks, returns=returns):
                held = stocks & returns.keys()
                return over(sum(returns[each] * weights[each] for each in held), sum(weights[each] for each in held))

            six = np.array([[mean(size & value) for value in values] for size in sizes])
            if len(returns) >= 5:
                factors[day] = (mean(set(weights)), six[0].mean() - six[1].mean(), six[:, 2].mean() - six[:, 0].mean())
        return factors


class Stock:
    """For a stock whose splits and dividends are all known."""

    def __init__(self, market, security_id, cik, end):
        def rows(name, **key):
            return market.table(name).filter(**key).collect().to_dicts()

        self.market, self.id, self.end = market, security_id, end
        self.bars = {each["date"]: each for each in rows("prices", security_id=security_id)}
        self.returns = {
            row["date"]: row["ret"] for row in rows("daily_returns", security_id=security_id) if row["ret"] is not None
        }
        self.actions = rows("corporate_actions", security_id=security_id)
        self.facts = rows("fundamentals", cik=cik)
        self.reports = self.known(rows("earnings", security_id=security_id))
        self.short = self.known(rows("short_interest", security_id=security_id))
        self.trades = self.known(rows("insider_trades", cik=cik, is_derivative=False))
        self.statements = self.known(self.facts)

    def known(self, rows, end=None):
        cutoff = self.market.panel.filter(month_end=end or self.end)["cutoff_at"][0]
        return [
            row
            for row in rows
            if row["available_at"] <= cutoff and (row["superseded_at"] or cutoff + timedelta(1)) > cutoff
        ]

    def splits(self, start, end, kinds=("split",)):
        return prod(each["value"] for each in self.actions if each["kind"] in kinds and start < each["ex_date"] <= end)

    def shares(self, end):
        counts = [each for each in self.known(self.facts, end) if each["item"] == "shares_outstanding"]
        last = max(counts, key=lambda each: each["period_end"], default=None)
        return last["value"] * self.splits(last["period_end"], end) if last else nan

    def size(self, end):
        return self.bars[self.market.days(end)[-1]]["close"] * self.shares(end)

    def ret(self, day):
        return self.returns.get(day, nan)

    def growth(self, start, stop):
        return prod(1 + self.ret(day) for day in self.market.days(month_end(self.end, stop), start - stop)) - 1

    def period_end(self, period):
        leading = (each for each in self.statements if each["item"] in ("assets", "revenue", "net_income"))
        return max((each["period_end"] for each in leading if each["period"] == period), default=self.end)

    def figure(self, item, period, quarters_back=0):
        target = self.period_end(period) - timedelta(round(91.3 * quarters_back))
        same = (each for each in self.statements if (each["item"], each["period"]) == (item, period))
        slack = 20 if quarters_back else 0
        return next((each["value"] for each in same if abs((each["period_end"] - target).days) <= slack), nan)


def price_factors(stock):
    market, end = stock.market, stock.end
    month, half_year, year = (market.days(end, months) for months in (1, 6, 12))
    daily = np.array([stock.ret(day) for day in month])
    n, scores = len(daily), (daily - daily.mean()) / daily.std(ddof=1)
    regressors = np.array([(1, *market.on(day)) for day in month])
    fitted = nan if np.isnan(regressors).any() else regressors @ np.linalg.lstsq(regressors, daily)[0]
    closes = [stock.bars[day]["close"] / stock.splits(day, end, ("split", "spin_off")) for day in year]
    volumes = [stock.bars[day]["volume"] for day in half_year]
    dollars = [stock.bars[day]["close"] * stock.bars[day]["volume"] for day in half_year]
    shares = {(each := month_end(end, back)): stock.shares(each) for back in range(13)}
    turnover = np.mean(
        [stock.bars[day]["volume"] * stock.splits(day, month_end(day)) / shares[month_end(day)] for day in half_year]
    )
    paid = [(each["ex_date"], each["value"]) for each in stock.actions if each["kind"] == "dividend"]
    dividends = sum(
        cash / stock.splits(day, month_end(day)) * shares[month_end(day)] for day, cash in paid if day in year
    )
    return {
        "market_equity": stock.size(end),
        **{f"ret_{a}_{b}": stock.growth(a, b) for a, b in ((1, 0), (6, 1), (12, 1), (12, 7), (60, 12))},
        "seas_2_5an": np.mean([stock.growth(12 * years, 12 * years - 1) for years in (2, 3, 4, 5)]),
        "prc_highprc_252d": closes[-1] / max(closes),
        "rvol_21d": daily.std(ddof=1),
        "ivol_ff3_21d": (daily - fitted).std(ddof=1),
        "rmax1_21d": daily.max(),
        "rskew_21d": (scores**3).sum() * n / (n - 1) / (n - 2),
        **_betas(stock),
        "ami_126d": np.mean(
            [abs(stock.ret(day)) / each * 1e6 for day, each in zip(half_year, dollars, strict=True) if each]
        ),
        "turnover_126d": turnover,
        "dolvol_126d": np.mean(dollars),
        "zero_trades_126d": volumes.count(0) * 126 / len(volumes) + zero(1 - turnover) / 100,
        "div12m_me": dividends / stock.size(end),
        "chcsho_12m": shares[end] / shares[month_end(end, 12)] / stock.splits(month_end(end, 12), end) - 1,
        "announcement_return": _announcement_return(stock),
    }


def _betas(stock):
    def paired(count, pairs):
        pairs = [each for each in pairs if not isnan(sum(each))]
        return np.array(pairs if len(pairs) >= count else [(nan, nan)] * 2).T

    def daily(months):
        return [(stock.ret(day), stock.market.on(day)[0]) for day in stock.market.days(stock.end, months)]

    months = [stock.market.days(month_end(stock.end, back)) for back in range(60)]
    market = [prod(1 + stock.market.on(day)[0] for day in days) - 1 for days in months]
    covariance = np.cov(paired(36, [(stock.growth(back + 1, back), market[back]) for back in range(60)]))
    own, whole = paired(120, daily(12)).std(axis=1)
    return {
        "beta_60m": covariance[0, 1] / covariance[1, 1],
        "betabab_1260d": np.corrcoef(paired(750, daily(60)))[0, 1] * own / whole,
    }


def _announcement_return(stock):
    sessions = stock.market.sessions
    windows = [sessions[(at := sessions.index(each["reaction_date"])) - 2 : at + 2] for each in stock.reports]
    finished = [days for days in windows if month_end(stock.end, 6) < days[-1] <= stock.end]
    return sum(stock.ret(day) - stock.market.on(day)[0] for day in max(finished)) if finished else nan


def statement_factors(stock, share_growth):
    def balance(item, back=0):
        return stock.figure(item, "instant", back)

    def flow(item, back=0):
        return stock.figure(item, "TTM", back)

    def book(back=0):
        return balance("equity", back) + zero(balance("deferred_taxes", back)) - zero(balance("preferred_stock", back))

    def surprise(item):
        changes = [stock.figure(item, "Q", back) - stock.figure(item, "Q", back + 4) for back in range(9)]
        return (changes[0] - at_least(6, changes[1:]).mean()) / at_least(6, changes[1:]).std(ddof=1)

    def health(back):
        assets, revenue = balance("assets", back), flow("revenue", back)
        liquidity = balance("current_assets", back) / balance("current_liabilities", back)
        margin, leverage = 1 - flow("cost_of_revenue", back) / revenue, zero(balance("long_term_debt", back)) / assets
        return np.array([flow("net_income", back) / assets, liquidity, margin, revenue / assets, -leverage])

    size, assets, income, cash_flow = (
        stock.size(stock.end),
        balance("assets"),
        flow("net_income"),
        flow("operating_cash_flow"),
    )
    cash = balance("cash") + zero(balance("short_term_investments"))
    debt = reported(balance("short_term_debt"), balance("long_term_debt"))
    ebitda = flow("operating_income") + flow("depreciation_amortization")
    margins = np.array([income, cash_flow, cash_flow - income, *(health(0) - health(4)), 1e-12 - share_growth])
    working_capital = balance("current_assets") - balance("current_liabilities")
    altman = (
        1.2 * working_capital + 1.4 * balance("retained_earnings") + 3.3 * flow("operating_income") + flow("revenue")
    )
    size_then = stock.size(month_end(stock.period_end("instant") - timedelta(15)))
    return {
        "be_me": over(book(), size),
        "ni_me": income / size,
        "sale_me": flow("revenue") / size,
        "ocf_me": cash_flow / size,
        "ebitda_mev": ebitda / (size + debt - cash),
        "eqnpo_me": reported(flow("dividends_paid"), flow("buybacks"), -flow("stock_issued")) / size,
        "debt_me": debt / size,
        "rd_me": flow("rd_expense") / size,
        "gp_at": (flow("revenue") - flow("cost_of_revenue")) / assets,
        "ope_be": over(ebitda - zero(flow("interest_expense")), book()),
        "niq_be": over(stock.figure("net_income", "Q"), book(1)),
        "niq_at": stock.figure("net_income", "Q") / balance("assets", 1),
        "at_gr1": assets / balance("assets", 4) - 1,
        "sale_gr1": flow("revenue") / flow("revenue", 4) - 1,
        "inv_gr1a": (balance("inventory") - balance("inventory", 4)) / assets,
        "oaccruals_at": (income - cash_flow) / assets,
        "noa_at": (assets - cash - balance("liabilities") + debt) / assets,
        "cash_at": cash / assets,
        "f_score": nan if np.isnan(margins).any() else (margins > 0).sum(),
        "z_score": altman / assets + 0.6 * size_then / balance("liabilities"),
        "niq_su": surprise("net_income"),
        "saleq_su": surprise("revenue"),
    }


def ownership_factors(stock):
    end, shares = stock.end, stock.shares(stock.end)
    recent = [each for each in stock.short if each["settlement_date"] > month_end(end, 2)]
    unknown = {"shares_short": nan, "days_to_cover": nan, "settlement_date": end}
    short = max(recent, key=lambda each: each["settlement_date"], default=unknown)
    codes = [each["transaction_code"] for each in stock.trades if each["transaction_date"] > month_end(end, 6)]
    quarter = next(month_end(end, back) for back in (2, 3, 4) if month_end(end, back).month % 3 == 0)

    def filed_for(period_end):
        rows = stock.market.table("institutional_holdings").filter(period_end=period_end).collect().to_dicts()
        rows = stock.known(rows, month_end(quarter, -2))
        held = [each for each in rows if each["security_id"] == stock.id and each["shares"]]
        stakes = {
            each["manager_cik"]: each["shares"] * (each["value_status"] in ("agrees", "unchecked")) for each in held
        }
        return {each["manager_cik"] for each in rows}, stakes

    (filers, stakes), (earlier_filers, earlier_stakes) = filed_for(quarter), filed_for(month_end(quarter, 3))
    both = filers & earlier_filers
    net_new = (
        len(both & stakes.keys()) - len(both & earlier_stakes.keys()) if both and (stakes or earlier_stakes) else nan
    )
    return {
        "short_interest": short["shares_short"] * stock.splits(short["settlement_date"], end) / shares,
        "days_to_cover": short["days_to_cover"],
        "insider_npr": over(codes.count("P") - codes.count("S"), codes.count("P") + codes.count("S")),
        "inst_ownership": (sum(stakes.values()) or nan) * stock.splits(quarter, end) / shares,
        "breadth_change": over(net_new, len(earlier_filers)),
    }


def factors_of(market, security_id, cik, end):
    stock = Stock(market, security_id, cik, end)
    of_prices = price_factors(stock)
    every = of_prices | statement_factors(stock, of_prices["chcsho_12m"]) | ownership_factors(stock)
    return {name: None if isnan(value) else float(value) for name, value in every.items()}
