"""Cboe's delayed quotes: the last close's whole chain, and no history."""

import re
from datetime import UTC

import polars as pl

from pitdb.demo.market import Market
from pitdb.demo.server import Reply
from pitdb.demo.wire.common import ACCESS_DENIED, Query, json_reply
from pitdb.demo.wire.vendor import quote


def render(market: Market, path: str, query: Query) -> Reply:
    match, day = re.fullmatch(r"/api/global/delayed_quotes/options/(.+)\.json", path), market.trading_days[-1]
    security = market.holder(match[1], day) if match else None
    if security is None or (chain := market.chain(security, day)) is None:
        return ACCESS_DENIED
    last, symbol, traded = quote(market, security), security.symbol_on(day), f"{day}T15:59:59"
    options = chain.select(
        pl.col("bid", "ask", "iv", "delta", "gamma", "vega", "theta", "rho").round(4),
        pl.col("open_interest", "volume").cast(pl.Float64),
        option="contract",
        **dict.fromkeys(("bid_size", "ask_size"), 10.0),
        **dict.fromkeys(("theo", "open", "high", "low", "last_trade_price", "prev_day_close"), "mark"),
        **dict.fromkeys(("change", "percent_change"), 0.0),
        tick=pl.lit("no_change"),
        last_trade_time=pl.lit(traded),
    )
    data = {
        "options": options.to_dicts(),
        "symbol": symbol,
        "security_type": "stock",
        "exchange_id": 2,
        **dict.fromkeys(("current_price", "bid", "ask"), last["close"]),
        "price_change": last["change"],
        "price_change_percent": last["percent"],
        **dict.fromkeys(("bid_size", "ask_size"), 1),
        **{name: last[name] for name in ("open", "high", "low", "close", "volume")},
        "prev_day_close": last["previous"],
        "iv30": round(100 * chain["iv"][-1], 3),
        **dict.fromkeys(("iv30_change", "iv30_change_percent", "seqno"), 0),
        "last_trade_time": traded,
        "tick": "no_change",
    }
    return json_reply({"timestamp": f"{market.now.astimezone(UTC):%Y-%m-%d %H:%M:%S}", "data": data, "symbol": symbol})
