"""The market, size and value returns of each day, from the database's own stocks.

Published factor returns are revised, and are dated by their capture, so none was known at an old cutoff.
"""

import polars as pl

from pitdb.contract.statuses import first_that_holds
from pitdb.research.panel.inputs import book_equity
from pitdb.research.panel.months import month_number, total

FEWEST_STOCKS = 5
_PORTFOLIOS = [f"{size}_{value}" for size in ("small", "big") for value in ("low", "middle", "high")]


def factor_returns(days: pl.LazyFrame, stock_months: pl.LazyFrame) -> pl.LazyFrame:
    """`date`, `market`, `smb`, `hml` and `market_stocks`, with the stocks and weights of the month end before."""
    members = days.drop_nulls("ret").join(_members(stock_months), on=["security_id", "month"], maintain_order="left")
    by_portfolio = (
        members.drop_nulls("weight")
        .group_by("date", "portfolio")
        .agg(gain=total(pl.col("ret") * pl.col("weight")), weight=total(pl.col("weight")), stocks=pl.len())
        .sort("date", "portfolio")
    )
    portfolio_return = pl.col("gain") / pl.col("weight")
    returns = by_portfolio.group_by("date").agg(
        *(portfolio_return.filter(portfolio=name).first().alias(name) for name in _PORTFOLIOS),
        market=total(pl.col("gain")) / total(pl.col("weight")),
        market_stocks=pl.sum("stocks").cast(pl.Int64),
    )
    return returns.filter(pl.col("market_stocks") >= FEWEST_STOCKS).select(
        "date",
        "market",
        "market_stocks",
        smb=_mean_of("small") - _mean_of("big"),
        hml=_mean_of("high") - _mean_of("low"),
    )


def _members(stock_months: pl.LazyFrame) -> pl.LazyFrame:
    size = pl.col("market_equity")
    # Share counts begin with XBRL, in 2009. A market of the few that have one would be no market.
    has_sizes = ((size.count() >= FEWEST_STOCKS) & (size.count() * 2 >= pl.len())).over("month_end")
    return (
        stock_months.filter("is_trading")
        .with_columns(weight=pl.when(has_sizes).then(size).otherwise(1.0))
        .with_columns(value=pl.when(has_sizes, pl.col("currency") == "USD").then(book_equity() / size))
        .select("security_id", "weight", month=month_number(pl.col("month_end")) + 1, portfolio=_portfolio())
    )


def _portfolio() -> pl.Expr:
    """Fama and French's six: halves by size, and 30, 40 and 30 percent by book to market."""

    def percentile(measure: pl.Expr) -> pl.Expr:
        return ((measure.rank() - 0.5) / measure.count()).over("month_end")

    value = percentile(pl.col("value"))
    size = percentile(pl.when(pl.col("value").is_not_null()).then("market_equity"))
    by_value = first_that_holds({"low": value < 0.3, "high": value > 0.7}, otherwise="middle")
    by_size = first_that_holds({"small_": size <= 0.5, "big_": size > 0.5})
    return (by_size + by_value).cast(pl.Enum(_PORTFOLIOS))


def _mean_of(side: str) -> pl.Expr:
    return pl.mean_horizontal((name for name in _PORTFOLIOS if side in name), ignore_nulls=False)
