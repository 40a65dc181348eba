"""A filing's figures checked against each other: to choose among tags, and to hold back what still fails."""

import polars as pl
from polars import col

from pitdb.contract.statuses import first_that_holds
from pitdb.tables.statements.items import has_unit
from pitdb.tables.statements.periods import DAYS, END, IS_QUARTER, IS_YEAR, START

_DEBTS = ("short_term_debt", "long_term_debt")
_EPS = ("eps_basic", "eps_diluted")
_ROUNDING = 1.01
_OTHER_INCOME_SHARE_OF_REVENUE = 0.05
_LEAST_COST_SHARE_OF_REVENUE = 0.3
_QUARTERS_RELATIVE_TOLERANCE = 0.02
_MOST_INCOME_OVER_REVENUE = 5
_USUAL_EPS_DOLLARS = 10
_MOST_AMORTIZATION_LEFT_OUT = 0.5


def _beside(rows: pl.DataFrame, candidates: pl.DataFrame, *items: str) -> pl.DataFrame:
    """The rows, with a column for each of those items of their period: from its first recipe."""
    known = candidates.filter(col.item.is_in(items)).sort("recipe")
    wide = known.group_by("context").agg(col.value.filter(col.item == item).first().alias(item) for item in items)
    return rows.join(wide, on="context", how="left")


def with_doubts(candidates: pl.DataFrame) -> pl.DataFrame:
    """Adds `is_doubtful` to what the rest of the balance sheet has no room for, and drops the false stand-ins."""
    is_liabilities, is_debt = col.item == "liabilities", col.item.is_in(_DEBTS)
    is_one_trade = (col.item == "revenue") & ~col.concept.str.contains("^(Revenue|SalesRevenue)")
    is_stand_in = (col.item.is_in(["operating_income", "cost_of_revenue"]) & col.is_fallback) | is_one_trade
    liabilities = _judged_liabilities(candidates.filter(is_liabilities), candidates)
    sound = pl.concat(
        [candidates.filter(item="current_liabilities"), liabilities.filter(~col.is_doubtful).select(candidates.columns)]
    )
    judged = (
        candidates.filter(~is_liabilities, ~is_debt, ~is_stand_in).with_columns(is_doubtful=False),
        liabilities,
        _judged_debts(candidates.filter(is_debt), sound),
        _true_stand_ins(candidates.filter(is_stand_in), candidates).with_columns(is_doubtful=False),
    )
    return pl.concat(rows.select(*candidates.columns, col.is_doubtful.fill_null(False)) for rows in judged)


def _judged_liabilities(rows: pl.DataFrame, candidates: pl.DataFrame) -> pl.DataFrame:
    """A note's subtotal can carry the tag. It is less than its own parts, and than what the identity leaves."""
    parts = ("current_liabilities", *_DEBTS)
    is_small = (col.value < pl.max_horizontal(parts)) & (col.value < col.value.max().over("context") / 2)
    return _beside(rows, candidates, *parts).with_columns(is_doubtful=is_small.fill_null(False))


def _judged_debts(rows: pl.DataFrame, candidates: pl.DataFrame) -> pl.DataFrame:
    room = (
        pl.when(col.item == "short_term_debt")
        .then(pl.coalesce("current_liabilities", "liabilities"))
        .otherwise(col.liabilities - col.current_liabilities.fill_null(0))
    )
    beside = _beside(rows, candidates, "liabilities", "current_liabilities")
    return beside.with_columns(is_doubtful=col.value > room * _ROUNDING)


def _true_stand_ins(rows: pl.DataFrame, candidates: pl.DataFrame) -> pl.DataFrame:
    """Those that can be the item.

    An operating income must lead to the pretax income, one trade's revenue must not be dwarfed by it, and what is
    left of the costs must be too much for one-offs.
    """
    below_the_line, slack = col.value - col.pretax_income, col.revenue.abs() * _OTHER_INCOME_SHARE_OF_REVENUE
    is_after_interest = ((below_the_line == 0) & (col.interest_expense > slack / 10)).fill_null(False)
    leads_to_pretax = below_the_line.is_between(-slack, col.interest_expense.fill_null(0) + slack) & ~is_after_interest
    has_every_function = col.concept.str.contains("SellingAndMarketingExpense - rd_expense")
    least_cost = pl.when(has_every_function).then(slack).otherwise(col.revenue * _LEAST_COST_SHARE_OF_REVENUE)
    is_cost = ~col.concept.str.starts_with("CostsAndExpenses") | (col.value > least_cost)
    beside = _beside(rows, candidates, "revenue", "pretax_income", "interest_expense")
    is_a_sideline = ((col.value > 0) & (col.pretax_income > col.value * _MOST_INCOME_OVER_REVENUE)).fill_null(False)
    return beside.filter(
        pl.when(col.item == "operating_income")
        .then(leads_to_pretax)
        .when(col.item == "revenue")
        .then(~is_a_sideline)
        .otherwise(is_cost)
    )


def with_failures(items: pl.DataFrame, schedules: pl.DataFrame) -> pl.DataFrame:
    """Adds `failure`: why a figure cannot be right, or null. `schedules` has each filing's yearly `amortization`."""
    found = pl.concat(
        [_excess_debts(items), _false_eps(items), _false_quarters(items), _partial_depreciation(items, schedules)]
    )
    return items.join(found.unique(["context", "item"], keep="first"), on=["context", "item"], how="left")


def _failing(rows: pl.DataFrame, failures: dict[str, pl.Expr]) -> pl.DataFrame:
    return rows.select("context", "item", failure=first_that_holds(failures)).drop_nulls()


def _excess_debts(items: pl.DataFrame) -> pl.DataFrame:
    debts = _beside(items.filter(col.item.is_in(_DEBTS), col.value > 0), items, "liabilities", "current_liabilities")
    is_not_current = ((col.item == "short_term_debt") & (col.value > col.current_liabilities * _ROUNDING)).fill_null(
        False
    )
    fits_alone = (col.value <= col.liabilities) & ~is_not_current
    together = pl.when(fits_alone).then("value").sum().over("context")
    failures = {
        "the short-term debt exceeds the current liabilities": is_not_current,
        "the debt exceeds the liabilities": ~fits_alone | (together > col.liabilities),
    }
    return _failing(debts, failures)


def _false_eps(items: pl.DataFrame) -> pl.DataFrame:
    """Preferred dividends and ADRs also put EPS far from income over shares, so only a gross misfit counts."""
    counts = items.filter(has_unit("shares")).group_by("filing").agg(shares=col.value.median())
    rows = _beside(items.filter(col.item.is_in(_EPS)), items, "net_income", "shares_basic")
    rows = rows.join(counts, on="filing")
    implied = (col.net_income / pl.coalesce("shares_basic", "shares")).abs()
    is_far_too_large = (col.value.abs() > _USUAL_EPS_DOLLARS) & (col.value.abs() > 50 * implied)
    return _failing(rows, {"EPS times the shares is far from the income": is_far_too_large})


def _partial_depreciation(items: pl.DataFrame, schedules: pl.DataFrame) -> pl.DataFrame:
    """Some filers give amortization only under tags of their own, which the sources leave out."""
    alone = items.filter(item="depreciation_amortization", concept="Depreciation").join(schedules, on="filing")
    lacks_much = col.amortization * DAYS / 365 > col.value * _MOST_AMORTIZATION_LEFT_OUT
    return _failing(alone, {"it is depreciation alone, though much amortization is scheduled": lacks_much})


def _false_quarters(items: pl.DataFrame) -> pl.DataFrame:
    """A part of the company under the total's tag, or a year that was tagged as its last quarter."""
    year = ["filing", "item", "fiscal_year"]
    flows = items.filter(START.is_not_null(), ~has_unit("shares"))
    years = flows.filter(IS_YEAR, col.fiscal_quarter == 4).select(*year, year_end=END, whole="value").unique(year)
    quarters = flows.filter(IS_QUARTER).join(years, on=year)
    misses = (col.whole - col.value.sum()).abs() > col.value.abs().sum() * _QUARTERS_RELATIVE_TOLERANCE
    is_the_year = (col.year_end == END) & (col.value == col.whole) & (col.value != 0)
    # All of a year's impairment can fall in one quarter, but not all of its revenue or income.
    has_a_years_total = (is_the_year & col.item.is_in(["revenue", "net_income"])).any().over("context")
    failures = {
        "the year's figure is tagged as its fourth quarter": is_the_year & has_a_years_total,
        "the four quarters do not add up to the year": has_unit("money") & ((pl.len() == 4) & misses).over(year),
    }
    return _failing(quarters, failures)
