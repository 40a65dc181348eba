"""Total returns over the next trading days. A delisting enters each horizon that reaches past the last trade."""

from collections.abc import Sequence
from datetime import datetime

import polars as pl
from polars import col

from pitdb.clock import calendar
from pitdb.clock.instants import day_of
from pitdb.contract.ordering import continues
from pitdb.research.panel.labels import AFTER_LAST_TRADE, EXPLAINS_THE_STOP, last_wait_for_news

_MOST_SESSIONS = 1_000_000


def label_name(horizon: int) -> str:
    return f"fwd_ret_{horizon}d"


def forward_returns(
    returns: pl.LazyFrame, delistings: pl.LazyFrame, horizons: Sequence[int], known_at: datetime
) -> pl.LazyFrame:
    """For each bar, the return to the close that many trading days on: null unless it was known, on one basis."""
    step = pl.coalesce("ret", "gap_ret")
    bars = (
        returns.sort("security_id", "date")
        .select(
            "security_id",
            "date",
            place=col.security_id * _MOST_SESSIONS + calendar.session_number(col.date),
            level=step.log1p().fill_null(0).cum_sum().over("security_id"),
            breaks=step.is_null().cum_sum(),
            resumes_on=pl.when(continues(["security_id"]).shift(-1)).then(col.date.shift(-1)),
        )
        .collect()
    )
    bars = bars.join(
        _last_trades(bars.lazy(), delistings).collect(), on=["security_id", "date"], how="left", maintain_order="left"
    )
    last_session = calendar.sessions().filter(col.close_at <= known_at)["session"].max()
    return bars.lazy().select("security_id", "date", *(_over(horizon, last_session) for horizon in horizons))


def _last_trades(bars: pl.LazyFrame, delistings: pl.LazyFrame) -> pl.LazyFrame:
    """The bars that a delisting followed. A stock that traded again before the news has observed returns instead."""
    pauses = bars.filter(col.resumes_on.ne_missing(calendar.trading_days_after(col.date)))
    return (
        pauses.rename({"date": "stops_on"})
        .join(delistings.rename({"ret": "delisting_ret"}), on="security_id")
        .filter(EXPLAINS_THE_STOP, col.available_at <= last_wait_for_news(col.stops_on))
        .filter((col.resumes_on > day_of(col.available_at)).fill_null(True))
        .select("security_id", date="stops_on", after_last_trade=AFTER_LAST_TRADE)
    )


def _over(horizon: int, last_session: object) -> pl.Expr:
    end = col.place.search_sorted(col.place + horizon, side="right") - 1
    growth = (col.level.gather(end) - col.level).exp()
    is_reached = col.place.gather(end) == col.place + horizon
    whole = pl.when(is_reached).then(growth).otherwise(growth * (1 + col.after_last_trade.gather(end)))
    is_over = col.place % _MOST_SESSIONS + horizon <= pl.lit(last_session)
    return pl.when(is_over, col.breaks.gather(end) == col.breaks).then(whole - 1).alias(label_name(horizon))
