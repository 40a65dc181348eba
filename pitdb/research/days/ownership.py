"""Short interest, insiders' trades and 13F holdings at each day's close."""

from datetime import date

import polars as pl
from polars import col

from pitdb.clock import calendar
from pitdb.clock.instants import start_of_day
from pitdb.contract.ordering import join_latest
from pitdb.contract.step import Inputs
from pitdb.contract.totals import with_totals
from pitdb.research.panel.inputs import STOCK_MONTHS
from pitdb.research.panel.months import last_session, months_after
from pitdb.research.panel.ownership import INSIDER_MONTHS, holdings_read, short_interest
from pitdb.research.panel.share_basis import ShareBasis
from pitdb.tables.insider_trades import INSIDER_TRADES, IS_IN_THE_MARKET
from pitdb.tables.institutional_holdings import INSTITUTIONAL_HOLDINGS, first_day_with_all_reports
from pitdb.tables.short_interest import SHORT_INTEREST

_HELD = ("shares_held", "net_new_holders", "earlier_managers")


def with_ownership(rows: pl.LazyFrame, inputs: Inputs, basis: ShareBasis, first: date, last: date) -> pl.LazyFrame:
    """`first` is the first day of a month."""
    since_last_month_end = col.date.is_between(calendar.trading_days_before(pl.lit(first)), last)
    sessions = calendar.sessions().filter(since_last_month_end).select("date", cutoff_at="close_at")
    month_ends = sessions.filter(col.date == last_session(col.date.dt.month_end()))
    rows = _with_insiders(rows, inputs[INSIDER_TRADES])

    published = inputs[SHORT_INTEREST].select(col.available_at.unique().sort()).collect()
    news = published.join_asof(sessions, left_on="available_at", right_on="cutoff_at", strategy="forward")
    days = pl.concat([month_ends, news.select(sessions.columns).drop_nulls()]).unique()
    short = short_interest(days.rename({"date": "month_end"}).lazy(), inputs[SHORT_INTEREST], basis)
    rows = _carried(
        rows,
        days["date"],
        short.select("security_id", "shares_short", "days_to_cover", read_on="month_end"),
        basis,
        "shares_short",
    )

    quarter_end = months_after(col.date.dt.truncate("1q"), -1)
    deadlines = sessions.with_columns(holdings_date=quarter_end).filter(
        col.date == first_day_with_all_reports(col.holdings_date)
    )
    fresh = holdings_read(deadlines.rename({"date": "month_end"}).lazy(), inputs[INSTITUTIONAL_HOLDINGS], basis)
    held = pl.concat(
        each.select("security_id", *_HELD, read_on=last_session(col.month_end))
        for each in (inputs[STOCK_MONTHS], fresh)
    )
    return _carried(rows, pl.concat([month_ends["date"], deadlines["date"]]), held, basis, "shares_held")


def _with_insiders(rows: pl.LazyFrame, trades: pl.LazyFrame) -> pl.LazyFrame:
    """A trade counts in its own month and the five after."""
    expires_at = start_of_day(col.transaction_date.dt.month_start().dt.offset_by(f"{INSIDER_MONTHS}mo"))
    span = col.available_at, pl.min_horizontal("superseded_at", expires_at)
    counts = {"insider_buys": col.transaction_code == "P", "insider_sells": col.transaction_code == "S"}
    return with_totals(rows, "cutoff_at", trades.filter(IS_IN_THE_MARKET), "cik", span, counts)


def _carried(
    rows: pl.LazyFrame, days: pl.Series, readings: pl.LazyFrame, basis: ShareBasis, count: str
) -> pl.LazyFrame:
    """Adds the readings of the last of the days, with their `count` of shares on each row's own split basis."""
    dated = join_latest(rows, days.to_frame("read_on").lazy(), "date", "read_on", by=None)
    joined = dated.join(readings, on=["security_id", "read_on"], how="left", maintain_order="left").collect().lazy()
    eventful = basis.running_totals.lazy().filter(col.date > days.min())
    spans = (
        joined.drop_nulls(count).select("security_id", "date", "read_on").join(eventful, on="security_id", how="semi")
    )
    changed = basis.between(spans, col.read_on, col.date).filter(col.new_shares.ne_missing(1.0))
    return (
        joined.join(
            changed.select("security_id", "date", "new_shares", is_changed=True),
            on=["security_id", "date"],
            how="left",
            maintain_order="left",
        )
        .with_columns(col(count) * pl.when("is_changed").then("new_shares").otherwise(1.0))
        .drop("read_on", "new_shares", "is_changed")
    )
