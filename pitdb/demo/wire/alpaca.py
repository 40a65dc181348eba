"""Alpaca: bars of many symbols in pages, and corporate actions that reach back only so far."""

from datetime import date, timedelta

import polars as pl

from pitdb.clock.instants import from_new_york
from pitdb.demo.market import Market
from pitdb.demo.server import Reply
from pitdb.demo.truth.roster import Security
from pitdb.demo.wire.common import NOT_FOUND, Query, Row, json_reply, within
from pitdb.demo.wire.vendor import adjusted_bars, dividends, splits

_FIRST_DAY = date(2016, 1, 1)
_ACTIONS_REACH_BACK = timedelta(days=500)
_PRICES = {"o": "open", "h": "high", "l": "low", "c": "close"}


def _page(query: Query, rows: list[tuple[str, Row]], under: str) -> Reply:
    """The rows by their group. Pages are shorter than asked, as real ones may be."""
    first = int(query.get("page_token", 0))
    end = first + int(query.get("limit", 1000)) // 2
    groups: dict[str, list[Row]] = {}
    for group, row in rows[first:end]:
        groups.setdefault(group, []).append(row)
    return json_reply({under: groups, "next_page_token": str(end) if end < len(rows) else None})


def _bars(market: Market, security: Security, query: Query) -> list[Row]:
    bars = adjusted_bars(market, security).reverse()
    # Earlier prices are multiplied by one less the dividend's share of the last close.
    payout = 1 - pl.col("dividend") * pl.col("split") / pl.col("close").shift()
    payouts = payout.fill_null(1).cum_prod(reverse=True).shift(-1, fill_value=1)
    is_adjusted = query.get("adjustment") == "all"
    shares, price = (
        (pl.col("later_splits"), payouts / pl.col("later_splits")) if is_adjusted else (pl.lit(1), pl.lit(1))
    )
    rows = bars.select(
        "date",
        **{short: (pl.col(name) * price).round(4) for short, name in _PRICES.items()},
        v=(pl.col("volume") * shares).round().cast(pl.Int64),
        n=pl.lit(100),
        t=from_new_york(pl.col("date")).dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
    )
    return rows.filter(within("date", query, "start", "end"), pl.col("date") >= _FIRST_DAY).drop("date").to_dicts()


def _actions(market: Market, security: Security) -> list[tuple[str, Row]]:
    def dated(day: date, processed: date) -> Row:
        return {"symbol": security.symbol_on(day), "ex_date": day, "process_date": processed}

    paid = dividends(market, security).select("date", "paid", "dividend").rows()
    split = splits(market, security).select("ex_date", "new", "old").rows()
    return [
        *(("cash_dividends", dated(day, pay_day) | {"rate": rate}) for day, pay_day, rate in paid),
        *(
            ("forward_splits" if new > old else "reverse_splits", dated(day, day) | {"new_rate": new, "old_rate": old})
            for day, new, old in split
        ),
    ]


def render(market: Market, path: str, query: Query) -> Reply:
    symbols = sorted(query["symbols"].split(",")) if "symbols" in query else []
    if path == "/v2/stocks/bars":
        asof = min(date.fromisoformat(query.get("asof", str(market.today))), market.today)
        holders = ((symbol, market.holder(symbol, asof)) for symbol in symbols)
        return _page(
            query, [(symbol, bar) for symbol, stock in holders if stock for bar in _bars(market, stock, query)], "bars"
        )
    if path == "/v1/corporate-actions":
        first = max(query["start"], str(market.size.last_day - _ACTIONS_REACH_BACK))
        every = (action for security in market.by_cusip.values() for action in _actions(market, security))
        rows = [
            (group, row)
            for group, row in every
            if first <= str(row["process_date"]) <= query["end"] and (not symbols or row["symbol"] in symbols)
        ]
        return _page(query, rows, "corporate_actions")
    return NOT_FOUND
