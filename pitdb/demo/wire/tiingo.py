"""Tiingo's list of tickers, which has each stock under its last one."""

import polars as pl

from pitdb.demo.market import Market
from pitdb.demo.server import Reply
from pitdb.demo.wire.common import Query, delimited, zip_reply


def render(market: Market, path: str, query: Query) -> Reply:
    rows = market.securities().select(
        ticker=pl.col("symbol").str.replace(".", "-", literal=True),
        exchange="exchange",
        assetType=pl.lit("Stock"),
        priceCurrency=pl.lit("USD"),
        startDate="first_trade_date",
        endDate=pl.col("last_trade_date").fill_null(market.today),
    )
    return zip_reply([("supported_tickers.csv", delimited(rows))])
