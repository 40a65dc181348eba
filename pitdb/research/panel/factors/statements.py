"""Factors of financial statements. Flows cover twelve months unless the name says otherwise."""

import polars as pl
from polars import col

from pitdb.research.panel.factor import Factor, ratio
from pitdb.research.panel.inputs import book_equity


def _sum_of_reported(*parts: pl.Expr) -> pl.Expr:
    """The sum of the lines given, or null if none is: a statement leaves out the lines that it has nothing for."""
    return pl.when(pl.any_horizontal(part.is_not_null() for part in parts)).then(pl.sum_horizontal(parts))


def _in_dollars(amount: pl.Expr) -> pl.Expr:
    return pl.when(col.currency == "USD").then(amount)


def _to_price(amount: pl.Expr) -> pl.Expr:
    return ratio(_in_dollars(amount), col.market_equity)


def _gross_profit(when: str = "") -> pl.Expr:
    return pl.coalesce(col(f"revenue{when}") - col(f"cost_of_revenue{when}"), f"gross_profit{when}")


_CASH = col.cash + col.short_term_investments.fill_null(0)
_DEBT = _sum_of_reported(col.short_term_debt, col.long_term_debt)
_EBITDA = col.operating_income + col.depreciation_amortization
_LIABILITIES = pl.coalesce(
    "liabilities", col.assets - col.equity - pl.sum_horizontal("noncontrolling_interest", "temporary_equity")
)


def _f_score() -> pl.Expr:
    def measures(when: str) -> list[pl.Expr]:
        assets, revenue = col(f"assets{when}"), col(f"revenue{when}")
        return [
            ratio(col(f"net_income{when}"), assets),
            ratio(col(f"current_assets{when}"), col(f"current_liabilities{when}")),
            ratio(_gross_profit(when), revenue),
            ratio(revenue, assets),
            ratio(-col(f"long_term_debt{when}").fill_null(0), assets),
        ]

    improved = (now > before for now, before in zip(measures(""), measures("_1y"), strict=True))
    cash_flow = col.operating_cash_flow
    points = (col.net_income > 0, cash_flow > 0, cash_flow > col.net_income, *improved, col.chcsho_12m <= 0)
    return pl.sum_horizontal(points, ignore_nulls=False)


def _z_score() -> pl.Expr:
    working_capital = col.current_assets - col.current_liabilities
    own = 1.2 * working_capital + 1.4 * col.retained_earnings + 3.3 * col.operating_income + col.revenue
    return ratio(own, col.assets) + 0.6 * ratio(col.period_end_market_equity, _in_dollars(_LIABILITIES))


def _surprise(quarters: pl.Expr) -> pl.Expr:
    latest, *earlier = (quarters.list.get(back) - quarters.list.get(back + 4) for back in range(9))
    changes = pl.concat_list(earlier).list.drop_nulls()
    return pl.when(changes.list.len() >= 6).then(ratio(latest - changes.list.mean(), changes.list.std()))


FACTORS = (
    Factor(
        "be_me",
        _to_price(book_equity()),
        "Book equity (equity + deferred taxes - preferred stock, if positive) / market equity.",
        sign=1,
        paper="Rosenberg, Reid, Lanstein 1985",
    ),
    Factor("ni_me", _to_price(col.net_income), "Net income / market equity.", sign=1, paper="Basu 1983"),
    Factor(
        "sale_me", _to_price(col.revenue), "Revenue / market equity.", sign=1, paper="Barbee, Mukherji, Raines 1996"
    ),
    Factor(
        "ocf_me",
        _to_price(col.operating_cash_flow),
        "Operating cash flow / market equity.",
        sign=1,
        paper="Desai, Rajgopal, Venkatachalam 2004",
    ),
    Factor(
        "ebitda_mev",
        ratio(_in_dollars(_EBITDA), col.market_equity + _DEBT - _CASH),
        "(Operating income + depreciation) / (market equity + debt - cash and short-term investments).",
        sign=1,
        paper="Loughran, Wellman 2011",
    ),
    Factor(
        "eqnpo_me",
        _to_price(_sum_of_reported(col.dividends_paid, col.buybacks, -col.stock_issued)),
        "(Dividends + buybacks - stock issued) / market equity.",
        sign=1,
        paper="Boudoukh, Michaely, Richardson, Roberts 2007",
    ),
    Factor("debt_me", _to_price(_DEBT), "Short- and long-term debt / market equity.", sign=1, paper="Bhandari 1988"),
    Factor(
        "rd_me",
        _to_price(col.rd_expense),
        "R&D expense / market equity.",
        sign=1,
        paper="Chan, Lakonishok, Sougiannis 2001",
    ),
    Factor(
        "gp_at",
        ratio(_gross_profit(), col.assets),
        "(Revenue - cost of revenue) / assets.",
        sign=1,
        paper="Novy-Marx 2013",
    ),
    Factor(
        "ope_be",
        (_EBITDA - col.interest_expense.fill_null(0)) / book_equity(),
        "(Operating income + depreciation - interest expense) / book equity.",
        sign=1,
        paper="Fama, French 2015",
    ),
    Factor(
        "niq_be",
        col.net_income_quarters.list.first() / book_equity("_1q"),
        "The quarter's net income / book equity at its start.",
        sign=1,
        paper="Hou, Xue, Zhang 2015",
    ),
    Factor(
        "niq_at",
        ratio(col.net_income_quarters.list.first(), col.assets_1q),
        "The quarter's net income / assets at its start.",
        sign=1,
        paper="Balakrishnan, Bartov, Faurel 2010",
    ),
    Factor(
        "at_gr1",
        ratio(col.assets, col.assets_1y) - 1,
        "Growth of assets in a year.",
        sign=-1,
        paper="Cooper, Gulen, Schill 2008",
    ),
    Factor(
        "sale_gr1",
        ratio(col.revenue, col.revenue_1y) - 1,
        "Growth of revenue in a year.",
        sign=-1,
        paper="Lakonishok, Shleifer, Vishny 1994",
    ),
    Factor(
        "inv_gr1a",
        ratio(col.inventory - col.inventory_1y, col.assets),
        "A year's change in inventory / assets.",
        sign=-1,
        paper="Thomas, Zhang 2002",
    ),
    Factor(
        "oaccruals_at",
        ratio(col.net_income - col.operating_cash_flow, col.assets),
        "(Net income - operating cash flow) / assets.",
        sign=-1,
        paper="Sloan 1996",
    ),
    Factor(
        "noa_at",
        ratio((col.assets - _CASH) - (_LIABILITIES - _DEBT), col.assets),
        "(Assets other than cash and short-term investments - liabilities other than debt) / assets.",
        sign=-1,
        paper="Hirshleifer, Hou, Teoh, Zhang 2004",
    ),
    Factor(
        "cash_at", ratio(_CASH, col.assets), "Cash and short-term investments / assets.", sign=1, paper="Palazzo 2012"
    ),
    Factor(
        "f_score",
        _f_score(),
        "A point each: net income > 0; cash flow > 0; cash flow > net income; higher return on assets, "
        "current ratio, gross margin and asset turnover; lower long-term debt / assets; no growth in shares.",
        sign=1,
        paper="Piotroski 2000",
    ),
    Factor(
        "z_score",
        _z_score(),
        "(1.2 working capital + 1.4 retained earnings + 3.3 operating income + revenue) / assets + "
        "0.6 market equity at the period's end / liabilities.",
        sign=1,
        paper="Dichev 1998",
    ),
    Factor(
        "niq_su",
        _surprise(col.net_income_quarters),
        "The quarter's change in net income on the year, less the mean of the 8 changes before, / "
        "their standard deviation; 6 needed.",
        sign=1,
        paper="Foster, Olsen, Shevlin 1984",
    ),
    Factor(
        "saleq_su", _surprise(col.revenue_quarters), "The same for revenue.", sign=1, paper="Jegadeesh, Livnat 2006"
    ),
)

_OF_PRICES = {"market_equity", "period_end_market_equity", "chcsho_12m"}
WITHOUT_PRICES = tuple(factor for factor in FACTORS if _OF_PRICES.isdisjoint(factor.expression.meta.root_names()))
