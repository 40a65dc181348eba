"""Reduces a year of days to sums by stock and month, so that no factor has to look back over days."""

from datetime import date
from itertools import combinations_with_replacement

import polars as pl
from polars import col

from pitdb.clock import calendar
from pitdb.clock.availability import at_close, at_latest_input, available
from pitdb.contract.ordering import continues
from pitdb.contract.step import Inputs, Result, System, Use, builds
from pitdb.contract.table import Table
from pitdb.contract.years import FIRST_YEAR, partition_year
from pitdb.research.panel.inputs import ANNOUNCEMENT_RETURNS, MARKET_RETURNS, MONTHLY_RETURNS, STOCK_MONTHS
from pitdb.research.panel.market import factor_returns
from pitdb.research.panel.months import finished, last_session, month_number, months_after, total
from pitdb.research.panel.share_basis import IS_BREAK
from pitdb.research.panel.unsplit_closes import UNSPLIT_CLOSES
from pitdb.tables.action_coverage import ACTION_COVERAGE, with_coverage
from pitdb.tables.corporate_actions import CORPORATE_ACTIONS
from pitdb.tables.daily_returns import DAILY_RETURNS, on_next_bar
from pitdb.tables.earnings import EARNINGS
from pitdb.tables.prices import PRICES

_MONTH = ["security_id", "month"]
_STOCK_MONTH = col.stock_month.set_sorted()
"""One ascending number for the two, so that a group is a slice of the days."""
_WINDOW = (-2, -1, 0, 1)


def _is_in_reach(year: int) -> pl.Expr:
    """Whether the year needs a row: a report's window or a gap can begin in the old year."""
    return col.date >= (date(year - 1, 10, 1) if year > FIRST_YEAR else date.min)


@builds(
    MONTHLY_RETURNS,
    ANNOUNCEMENT_RETURNS,
    MARKET_RETURNS,
    uses=[
        Use(DAILY_RETURNS, back=1, where=_is_in_reach),
        Use(PRICES, columns=(*PRICES.key, "close", "volume")),
        Use(UNSPLIT_CLOSES, columns=(*PRICES.key, "dollars")),
        CORPORATE_ACTIONS,
        Use(ACTION_COVERAGE, during=("start_date", "end_date")),
        Use(STOCK_MONTHS, back=1),
        Use(EARNINGS, back=1, columns=("security_id", "reaction_date", "available_at")),
    ],
    yearly=True,
)
def monthly_returns(inputs: Inputs) -> dict[Table | System, Result]:
    days = (
        inputs[DAILY_RETURNS]
        .select(
            "security_id",
            "date",
            "ret",
            "ret_status",
            step=pl.coalesce("ret", "gap_ret"),
            is_break=IS_BREAK,
            month=month_number(col.date),
        )
        .sort(PRICES.key)
        .with_columns(since=pl.when(continues(["security_id"])).then(col.date.shift()))
        .with_columns(stock_month=(~continues(_MONTH)).cum_sum())
        .collect()
        .lazy()
    )
    market = factor_returns(days, inputs[STOCK_MONTHS]).sort("date").collect().lazy()
    days = days.join(market, on="date", how="left", maintain_order="left").collect().lazy()
    months = (
        _sums(_with_bars(days, inputs))
        .join(_residual_deviations(days), on="stock_month", how="left")
        .join(_market_months(market), on="month", how="left")
        .sort("last_date")
    )
    announcements = _announcement_returns(days, inputs[EARNINGS])
    is_listed = col.dividend_covered_since <= col.month_end.dt.month_start()
    return {
        MONTHLY_RETURNS: finished(with_coverage(months, inputs[ACTION_COVERAGE], "dividend", "last_date")).with_columns(
            *available(col.cutoff_at, "close"),
            ret=pl.when("is_trading").then("ret_to_last_bar"),
            dividends=pl.when(is_listed).then("dividends"),
        ),
        MARKET_RETURNS: market.with_columns(at_close(col.date)),
        ANNOUNCEMENT_RETURNS: announcements.filter(partition_year("announcement_date", pl.Date()) == inputs.year),
    }


def _with_bars(days: pl.LazyFrame, inputs: Inputs) -> pl.LazyFrame:
    by_day = (
        on_next_bar(inputs[CORPORATE_ACTIONS], days)
        .group_by(PRICES.key)
        .agg(split=col.value.filter(kind="split").product(), dividend=col.value.filter(kind="dividend").sum())
    )
    without_dividend = (col.close / (col.close + col.dividend)).fill_null(1.0)
    return (
        days.join(inputs[PRICES], on=PRICES.key, how="left", maintain_order="left")
        .join(inputs[UNSPLIT_CLOSES], on=PRICES.key, how="left", maintain_order="left")
        .join(by_day, on=PRICES.key, how="left", maintain_order="left")
        .with_columns(
            level=((1 + col.step) * without_dividend).fill_null(1.0).cum_prod().over(_STOCK_MONTH),
            splits=col.split.fill_null(1.0).cum_prod().over(_STOCK_MONTH),
            dollars=pl.coalesce(col.close * col.volume, "dollars"),
            r=pl.when(col.market.is_not_null()).then("ret"),
            m=pl.when(col.ret.is_not_null()).then("market"),
        )
        .with_columns(impact=pl.when(col.dollars > 0).then(col.ret.abs() / col.dollars))
    )


def _sums(days: pl.LazyFrame) -> pl.LazyFrame:
    sums = days.group_by(_STOCK_MONTH).agg(
        pl.first(*_MONTH),
        last_date=col.date.max(),
        return_days=col.ret.count(),
        since=col.since.first(),
        log_growth=pl.when(col.step.count() == pl.len()).then(total(col.step.log1p())),
        first=total(col.ret),
        second=total(col.ret * col.ret),
        third=total(col.ret * col.ret * col.ret),
        ret_max=col.ret.max(),
        has_break=col.is_break.any(),
        has_gap=((col.ret_status == "gap") & col.step.is_null()).any(),
        is_price_only=(col.ret_status == "price_only").any() | (col.ret_status != "total").all(),
        price_growth=col.level.last(),
        high_to_close=col.level.max() / col.level.last(),
        dividends=total(col.dividend * col.splits) / col.splits.last(),
        volume=pl.when(col.volume.count() == col.dollars.count()).then(
            total(col.volume / col.splits) * col.splits.last()
        ),
        dollar_volume=total(col.dollars),
        volume_days=col.dollars.count(),
        zero_volume_days=(col.dollars == 0).sum(),
        price_impact=total(col.impact),
        price_impact_days=col.impact.count(),
        market_days=col.r.count(),
        **{f"sum_{x}": total(col(x)) for x in "rm"},
        **{f"sum_{x}{y}": total(col(x) * col(y)) for x, y in ("rr", "rm", "mm")},
    )
    n, mean = col.return_days, col("first") / col.return_days
    squares = (col.second - n * mean**2).clip(lower_bound=0)
    cubes = col.third - 3 * mean * col.second + 2 * n * mean**3
    return (
        sums.with_columns(col("^.*_days$").cast(pl.Int64))
        .with_columns(
            pl.when(col.volume_days > 0).then(col("volume", "dollar_volume")),
            ret_to_last_bar=pl.when(col.since == last_session(months_after(col.last_date, -1))).then(
                col.log_growth.exp() - 1
            ),
            ret_std=pl.when(n > 1).then((squares / (n - 1)).sqrt()),
        )
        .with_columns(ret_skew=pl.when(n > 2, col.ret_std > 1e-8).then(cubes / col.ret_std**3 * n / (n - 1) / (n - 2)))
    )


def _residual_deviations(days: pl.LazyFrame) -> pl.LazyFrame:
    """Least squares from sums of products: each regressor in turn is swept out of those that follow it."""
    names = ["one", "market", "smb", "hml", "ret"]
    sums = (
        days.drop_nulls(names[1:])
        .with_columns(one=1.0)
        .group_by(_STOCK_MONTH)
        .agg(total(col(x) * col(y)).alias(f"{x}*{y}") for x, y in combinations_with_replacement(names, 2))
        .filter(col("one*one") >= 15)
    )
    for done, swept in enumerate(names[:-1], start=1):
        sums = sums.with_columns(
            col(f"{x}*{y}") - col(f"{swept}*{x}") * col(f"{swept}*{y}") / col(f"{swept}*{swept}")
            for x, y in combinations_with_replacement(names[done:], 2)
        )
    variance = col("ret*ret").clip(lower_bound=0) / (col("one*one") - 1)
    return sums.select("stock_month", residual_std=variance.sqrt().fill_nan(None))


def _market_months(market: pl.LazyFrame) -> pl.LazyFrame:
    months = market.group_by(month=month_number(col.date)).agg(
        col.market_stocks.max(), growth=total(col.market.log1p()), days=pl.len(), day=col.date.max()
    )
    first = calendar.trading_day_on_or_after(col.day.dt.month_start())
    sessions = calendar.session_number(last_session(col.day.dt.month_end())) - calendar.session_number(first) + 1
    return months.select("month", "market_stocks", market_ret=pl.when(col.days == sessions).then(col.growth.exp() - 1))


def _announcement_returns(days: pl.LazyFrame, earnings: pl.LazyFrame) -> pl.LazyFrame:
    """Returns around reports, dated by the window's last day. The report's own date would be look-ahead bias."""
    reports = (
        earnings.group_by("security_id", "reaction_date")
        .agg(reported_at=col.available_at.min())
        .with_columns(announcement_date=calendar.trading_days_after(col.reaction_date, _WINDOW[-1]))
    )
    window = pl.concat(
        reports.with_columns(date=calendar.trading_days_after(col.reaction_date, offset)) for offset in _WINDOW
    )
    abnormal = col.ret - col.market
    return (
        window.join(days, on=PRICES.key, how="left", maintain_order="left")
        .group_by("security_id", "announcement_date", "reported_at")
        .agg(announcement_return=total(abnormal), days=abnormal.count())
        .with_columns(
            *at_latest_input("reported_at", calendar.close_of(col.announcement_date)),
            pl.when(col.days == len(_WINDOW)).then("announcement_return"),
        )
    )
