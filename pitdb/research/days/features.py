"""Each stock's factors at a day's close.

What is disclosed changes on few days. So it is put together only for those, and for month ends it is read as built.
"""

from datetime import date

import polars as pl
from polars import col

from pitdb.clock import calendar
from pitdb.contract.ordering import join_latest
from pitdb.contract.step import Inputs, Use
from pitdb.identity.contracts import ISSUER_HISTORY, KIND_HISTORY, SYMBOL_HISTORY
from pitdb.identity.symbols_of_the_day import SYMBOLS, with_symbol
from pitdb.research.days.ownership import with_ownership
from pitdb.research.panel.factor import Factor
from pitdb.research.panel.factor_panel import FACTOR_PANEL
from pitdb.research.panel.factors import OF_ONE_ROW, statements
from pitdb.research.panel.floats import FLOATED_SHARES
from pitdb.research.panel.inputs import STOCK_MONTHS
from pitdb.research.panel.months import last_session, month_number, months_after
from pitdb.research.panel.share_basis import ShareBasis
from pitdb.research.panel.stock_months import primary_stocks, stock_months, valued, with_predecessors
from pitdb.research.panel.unsplit_closes import UNSPLIT_CLOSES
from pitdb.research.panel.vendor_figures import VENDOR_FIGURES
from pitdb.tables.class_shares import CLASS_SHARES
from pitdb.tables.fundamentals import FUNDAMENTALS
from pitdb.tables.industry_history import INDUSTRY_HISTORY
from pitdb.tables.listed_shares import LISTED_SHARES
from pitdb.tables.prices import PRICES

USES = (*stock_months.uses, Use(STOCK_MONTHS, back=2), Use(FACTOR_PANEL, back=1), SYMBOLS)
CONTEXT = ("close", "cik", "sic", "ff12", "ff49", "statement_date", "statement_source", "statements_are_restated")

_DAY = list(PRICES.key)


def _roots(factor: Factor) -> set[str]:
    return set(factor.expression.meta.root_names())


_OF_STATEMENTS_ALONE = [factor for factor in statements.FACTORS if "market_equity" not in _roots(factor)]
_OF_THE_DAY = [factor for factor in OF_ONE_ROW if factor not in _OF_STATEMENTS_ALONE]
_VALUED = {name for factor in statements.FACTORS if factor in _OF_THE_DAY for name in _roots(factor)}
_CARRIED = sorted((_VALUED | {"shares", "unsplit_shares", *CONTEXT}) - {"market_equity", "close"})


def stock_days(inputs: Inputs, days: pl.Series, features: list[str]) -> pl.LazyFrame:
    """A row for each primary stock that has a bar on one of the days, which are in order and of one year."""
    inputs, basis = with_predecessors(inputs), ShareBasis.of(inputs)
    first_day = days[0].replace(day=1)
    bars = _primary_bars(inputs, first_day, days[-1])
    states = _states(bars.lazy(), inputs, basis, first_day)
    rows = join_latest(bars.lazy().filter(col.date.is_in(days.implode())), states, "date", "since", by="security_id")
    rows = rows.join(inputs[UNSPLIT_CLOSES], on=_DAY, how="left", maintain_order="left")
    by_adjusted = pl.when(col.shares.is_not_null()).then(col.unsplit_close * col.unsplit_shares)
    rows = rows.with_columns(market_equity=pl.coalesce(col.close * col.shares, by_adjusted)).collect().lazy()
    of_the_month = [name for name in features if name not in {"market_equity", *(factor.name for factor in OF_ONE_ROW)}]
    return (
        with_ownership(rows, inputs, basis, first_day, days[-1])
        .with_columns(factor.column for factor in _OF_THE_DAY)
        .select(*_DAY, "cutoff_at", *CONTEXT, "market_equity", *(factor.name for factor in OF_ONE_ROW))
        .pipe(with_symbol, inputs[SYMBOL_HISTORY], "date")
        .pipe(_with_last_month_end, inputs[FACTOR_PANEL], "date", of_the_month)
    )


def _primary_bars(inputs: Inputs, first: date, last: date) -> pl.DataFrame:
    bars = inputs[PRICES].filter(col.date.is_between(first, last)).with_columns(cutoff_at=calendar.close_of(col.date))
    standings = inputs[KIND_HISTORY].rename({"available_at": "stood_at"})
    primary = join_latest(bars, standings, "cutoff_at", "stood_at", by="security_id").filter("is_primary")
    return primary.select(*_DAY, "cutoff_at", "close").collect()


def _states(bars: pl.LazyFrame, inputs: Inputs, basis: ShareBasis, first_day: date) -> pl.LazyFrame:
    """What stands of each stock's statements and shares from a day `since`, with the factors of those alone."""
    month_ends = inputs[STOCK_MONTHS].filter("is_trading", col.month_end >= months_after(pl.lit(first_day), -1))
    month_ends = month_ends.with_columns(since=last_session(col.month_end)).collect().lazy()
    due = pl.concat([_days_with_news(bars, inputs, basis, first_day), _first_days(bars, month_ends)]).unique()
    due = due.join(month_ends, left_on=_DAY, right_on=["security_id", "since"], how="anti").join(bars, on=_DAY)
    stocks = primary_stocks(due.with_columns(month_end="date", last_date="date", is_trading=True), inputs)
    changes = valued(stocks.collect(), inputs, basis).with_columns(since="month_end")
    earlier = inputs[STOCK_MONTHS].select(
        "security_id",
        month=month_number(col.month_end),
        valued_at="cutoff_at",
        period_end_market_equity="market_equity",
    )
    return (
        pl.concat([month_ends, changes], how="diagonal_relaxed")
        .with_columns(month=month_number(col.since) - col.balance_sheet_age)
        .join(earlier.with_columns(col.month.cast(pl.Int64)), on=["security_id", "month"], how="left")
        .with_columns(pl.when(col.valued_at <= col.cutoff_at).then("period_end_market_equity"))
        .pipe(_with_last_month_end, inputs[FACTOR_PANEL], "since", ["chcsho_12m"])
        .select("security_id", "since", *_CARRIED, *(factor.column for factor in _OF_STATEMENTS_ALONE))
        .collect()
        .lazy()
    )


def _days_with_news(bars: pl.LazyFrame, inputs: Inputs, basis: ShareBasis, first_day: date) -> pl.LazyFrame:
    links = inputs[ISSUER_HISTORY].select("security_id", "cik").unique()
    of_issuers = [
        *(inputs[table].select("cik", at="available_at") for table in (FUNDAMENTALS, CLASS_SHARES, INDUSTRY_HISTORY)),
        inputs[FUNDAMENTALS].select("cik", at="superseded_at"),
    ]
    of_stocks = (ISSUER_HISTORY, KIND_HISTORY, FLOATED_SHARES, VENDOR_FIGURES, LISTED_SHARES)
    is_recent = col.at > calendar.close_of(calendar.trading_days_before(pl.lit(first_day)))
    news = pl.concat(
        [
            pl.concat(of_issuers).filter(is_recent).unique().join(links, on="cik").select("security_id", "at"),
            *(inputs[table].select("security_id", at="available_at") for table in of_stocks),
            basis.running_totals.lazy().select(
                "security_id", at=calendar.open_of(calendar.trading_day_on_or_after(col.date))
            ),
        ]
    )
    next_bars = (
        news.filter(is_recent)
        .unique()
        .sort("at")
        .join_asof(
            bars, left_on="at", right_on="cutoff_at", by="security_id", strategy="forward", check_sortedness=False
        )
    )
    return next_bars.select(_DAY).drop_nulls()


def _first_days(bars: pl.LazyFrame, month_ends: pl.LazyFrame) -> pl.LazyFrame:
    """The first bar of each month whose stock did not trade at the end of the month before."""
    firsts = bars.group_by("security_id", month=month_number(col.date)).agg(col.date.min())
    carried_in = month_ends.select("security_id", month=month_number(col.month_end) + 1)
    return firsts.join(carried_in, on=["security_id", "month"], how="anti").select(_DAY)


def _with_last_month_end(rows: pl.LazyFrame, panel: pl.LazyFrame, day: str, names: list[str]) -> pl.LazyFrame:
    """Adds the panel's columns of the last month end, which may be the day itself."""
    last_month = month_number(calendar.trading_days_after(col(day))) - 1
    months = panel.select("security_id", *names, _month=month_number(col.month_end))
    return rows.with_columns(_month=last_month).join(months, on=["security_id", "_month"], how="left").drop("_month")
