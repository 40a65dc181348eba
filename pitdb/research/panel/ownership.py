"""Short interest, insiders' trades and 13F holdings as they stood at each cutoff."""

import polars as pl
from polars import col

from pitdb.research.panel.months import STOCK_MONTH, cutoff_of, last_session, latest, month_number, months_after, stands
from pitdb.research.panel.share_basis import ShareBasis
from pitdb.tables.insider_trades import IS_IN_THE_MARKET
from pitdb.tables.institutional_holdings import IS_FLAGGED

_SHORT_INTEREST_MONTHS = 2
INSIDER_MONTHS = 6
_MONTHS_UNTIL_13FS_ARE_IN = 2


def short_interest(stocks: pl.LazyFrame, positions: pl.LazyFrame, basis: ShareBasis) -> pl.LazyFrame:
    current = _at_cutoffs(positions, "settlement_date", _SHORT_INTEREST_MONTHS, stocks)
    newest = latest(current, STOCK_MONTH, "settlement_date")
    return basis.between(newest, col.settlement_date, last_session(col.month_end)).select(
        *STOCK_MONTH,
        "days_to_cover",
        shares_short=col.shares_short * col.new_shares,
        short_interest_date="settlement_date",
        short_interest_at="available_at",
    )


def insider_trades(stocks: pl.LazyFrame, trades: pl.LazyFrame) -> pl.LazyFrame:
    in_market = trades.filter(IS_IN_THE_MARKET)
    return (
        _at_cutoffs(in_market, "transaction_date", INSIDER_MONTHS, stocks)
        .group_by("cik", "month_end")
        .agg(
            insider_buys=(col.transaction_code == "P").sum().cast(pl.Int64),
            insider_sells=(col.transaction_code == "S").sum().cast(pl.Int64),
            insiders_at=col.available_at.max(),
        )
    )


def holdings(stocks: pl.LazyFrame, positions: pl.LazyFrame, basis: ShareBasis) -> pl.LazyFrame:
    """13F holdings by month. A quarter is read at the first cutoff after its deadline, and serves three months."""
    next_quarter = months_after(col.month_end, 1 - _MONTHS_UNTIL_13FS_ARE_IN).dt.truncate("1q")
    quarter_end = months_after(next_quarter, -1)
    months = stocks.select("month_end").unique().with_columns(holdings_date=quarter_end)
    read_at = cutoff_of(months_after(col.holdings_date, _MONTHS_UNTIL_13FS_ARE_IN))
    return holdings_read(months.with_columns(cutoff_at=read_at), positions, basis)


def holdings_read(readings: pl.LazyFrame, positions: pl.LazyFrame, basis: ShareBasis) -> pl.LazyFrame:
    """For each `month_end`, the quarter of its `holdings_date` as it stood at `cutoff_at`."""
    months, quarters = readings.drop("cutoff_at"), readings.drop("month_end").unique()
    periods = pl.concat(
        quarters.with_columns(period_end=months_after(col.holdings_date, -back), is_latest=not back) for back in (0, 3)
    )
    held = (
        positions.select(
            "period_end",
            "manager_cik",
            "security_id",
            "shares",
            "available_at",
            "superseded_at",
            is_flagged=IS_FLAGGED,
        )
        .join(periods.collect().lazy(), on="period_end")
        .filter(stands())
        .select("holdings_date", "is_latest", "manager_cik", "security_id", "shares", "is_flagged", "available_at")
        .collect()
        .lazy()
    )
    by_month = _by_security(held).join(months, on="holdings_date")
    return basis.between(by_month, col.holdings_date, last_session(col.month_end)).select(
        *STOCK_MONTH,
        *("holdings_date", "holdings_at", "managers", "earlier_managers", "net_new_holders"),
        shares_held=col.shares_held * col.new_shares,
    )


def _by_security(held: pl.LazyFrame) -> pl.LazyFrame:
    filers = held.group_by("holdings_date", "manager_cik").agg(
        now=col.is_latest.any(), before=(~col.is_latest).any(), filed_at=col.available_at.max()
    )
    counts = filers.group_by("holdings_date").agg(
        managers=col.now.sum().cast(pl.Int64),
        earlier_managers=col.before.sum().cast(pl.Int64),
        is_comparable=(col.now & col.before).any(),
        holdings_at=col.filed_at.max(),
    )
    filing_both = filers.filter(col.now & col.before).select("holdings_date", "manager_cik", holder="manager_cik")
    sides = (
        held.filter(col.security_id.is_not_null(), col.shares > 0)
        .join(filing_both, on=["holdings_date", "manager_cik"], how="left")
        .group_by("holdings_date", "security_id", "is_latest")
        # Whole shares add up to the same sum in any order.
        .agg(
            pl.when(~col.is_flagged.all()).then(col.shares.filter(~col.is_flagged).round().sum()),
            holders=col.holder.n_unique().cast(pl.Int64) - col.holder.is_null().any(),
        )
    )
    return (
        sides.group_by("holdings_date", "security_id")
        .agg(
            shares_held=col.shares.filter("is_latest").max(),
            net_new_holders=pl.when("is_latest").then("holders").otherwise(-col.holders).sum(),
        )
        .join(counts.filter(col.managers > 0), on="holdings_date")
        .with_columns(pl.when("is_comparable").then("net_new_holders"))
    )


def _at_cutoffs(rows: pl.LazyFrame, day: str, months: int, stocks: pl.LazyFrame) -> pl.LazyFrame:
    """Each row at the cutoffs where it stood, among those of its own month and the next: `months` in all."""
    cutoffs = stocks.select("month_end", "cutoff_at").unique()
    windows = pl.concat(cutoffs.with_columns(month=month_number(col.month_end) - back) for back in range(months))
    return rows.with_columns(month=month_number(col(day))).join(windows, on="month").filter(stands())
