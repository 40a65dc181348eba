"""Financial Modeling Prep's stable API: JSON arrays, newest first, cut short without a word."""

from collections.abc import Callable
from functools import partial

import polars as pl

from pitdb.demo.market import Market
from pitdb.demo.server import Reply
from pitdb.demo.truth.roster import Security
from pitdb.demo.wire import common, fmp_research, fmp_statements, vendor
from pitdb.demo.wire.common import Query, Row, json_reply, within

_StockRoute = Callable[[Market, Security, Query], list[Row]]
_OHLC = ("open", "high", "low", "close")
_STATEMENTS = {"income-statement": "IS", "balance-sheet-statement": "BS", "cash-flow-statement": "CF"}
_PAGE_CAPS = {"delisted-companies": 100, "earnings-calendar": 4000, "dividends-calendar": 4000}


def _bars(market: Market, security: Security, query: Query) -> pl.DataFrame:
    return vendor.adjusted_bars(market, security).filter(within("date", query)).head(market.size.price_cap)


def _split_adjusted(market: Market, security: Security, query: Query) -> list[Row]:
    rows = _bars(market, security, query).select(
        "date",
        (pl.col(_OHLC) / pl.col("later_splits")).round(4),
        (pl.col("volume") * pl.col("later_splits")).cast(pl.Int64),
    )
    return rows.with_columns(
        change=(pl.col("close") - pl.col("open")).round(4),
        changePercent=(100 * (pl.col("close") / pl.col("open") - 1)).round(5),
        vwap=pl.mean_horizontal(_OHLC).round(4),
    ).to_dicts()


def _adjusted(divisor: pl.Expr, market: Market, security: Security, query: Query) -> list[Row]:
    prices = {f"adj{name.title()}": (pl.col(name) / divisor).round(4) for name in _OHLC}
    return _bars(market, security, query).select("date", **prices, volume="volume").to_dicts()


def _market_values(market: Market, security: Security, query: Query) -> list[Row]:
    value = pl.col("close") / pl.col("later_splits") * market.shares(security.company)
    return _bars(market, security, query).select("date", marketCap=value.cast(pl.Int64)).to_dicts()


def _splits(market: Market, security: Security, query: Query) -> list[Row]:
    rows = vendor.splits(market, security).select(date="ex_date", numerator="new", denominator="old")
    return rows.filter(within("date", query)).to_dicts()


def _dividends(market: Market, security: Security, query: Query) -> list[Row]:
    rows = vendor.dividends(market, security).filter(within("date", query))
    return rows.select(
        "date",
        recordDate="date",
        paymentDate="paid",
        declarationDate="declared",
        adjDividend=(pl.col("dividend") / pl.col("later_splits")).round(5),
        dividend="dividend",
        **{"yield": 400 * pl.col("dividend") / pl.col("close")},
        frequency=pl.lit("Quarterly"),
    ).to_dicts()


def _earnings(market: Market, security: Security, query: Query) -> list[Row]:
    rows = vendor.reports(market, security, coming=True).filter(within("report_date", query))
    return rows.select(
        date="report_date",
        epsActual="eps_actual",
        epsEstimated="eps_estimate",
        revenueActual="revenue",
        revenueEstimated="revenue_estimate",
        lastUpdated=pl.col("report_date").clip(upper_bound=market.today),
    ).to_dicts()


def _profile(market: Market, security: Security, query: Query) -> list[Row]:
    company, last = security.company, vendor.quote(market, security)
    profile = {
        "price": last["close"],
        "marketCap": last["value"],
        "beta": 1,
        "lastDividend": 0,
        "range": f"{last['low']}-{last['high']}",
        "change": last["change"],
        "changePercentage": last["percent"],
        "volume": last["volume"],
        "averageVolume": last["volume"],
        "companyName": company.name_on(market.today),
        "currency": "USD",
        "cik": f"{company.cik:010}",
        "isin": security.isin,
        "cusip": security.cusip,
        "exchangeFullName": company.exchange,
        "exchange": company.exchange,
        "industry": company.industry.name,
        "website": common.WEBSITE,
        "description": "A simulated company.",
        "ceo": "Ada Simm",
        "sector": company.industry.sector,
        "country": "US",
        "fullTimeEmployees": "1000",
        **dict.fromkeys(("phone", "address", "city", "state", "zip", "image"), ""),
        "ipoDate": company.listed_on,
        "isActivelyTrading": company.is_listed(market.today),
        **dict.fromkeys(("defaultImage", "isEtf", "isAdr", "isFund"), False),
    }
    return [profile]


def _float(market: Market, security: Security, query: Query) -> list[Row]:
    shares = market.shares(security.company)
    return [{"date": f"{market.today} 17:00:00", "freeFloat": 100, "floatShares": shares, "outstandingShares": shares}]


def _securities(market: Market) -> pl.DataFrame:
    return market.securities().with_columns(pl.col("symbol").str.replace(".", "-", literal=True))


def _delisted(market: Market, query: Query) -> list[Row]:
    rows = _securities(market).drop_nulls("last_trade_date").sort("last_trade_date", "cusip", descending=True)
    return rows.select(
        "symbol", companyName="name", exchange="exchange", ipoDate="first_trade_date", delistedDate="last_trade_date"
    ).to_dicts()


def _symbol_changes(market: Market, query: Query) -> list[Row]:
    renamed = [company for company in market.companies if company.renamed_by(market.today)]
    return [
        {"date": company.case_day, "companyName": company.name_on(market.today)}
        | {"oldSymbol": company.first_symbol, "newSymbol": company.later_symbol}
        for company in sorted(renamed, key=lambda company: company.case_day, reverse=True)
    ]


def _index_members(market: Market, query: Query) -> list[Row]:
    """Every listed company is in the simulated index."""
    return [
        {"symbol": company.securities[0].symbol_on(market.today, "-"), "name": company.name_on(market.today)}
        | {"sector": company.industry.sector, "subSector": company.industry.name, "headQuarter": "Nowhere, Delaware"}
        | {"dateFirstAdded": company.listed_on, "cik": f"{company.cik:010}", "founded": company.listed_on}
        for company in market.companies
        if company.is_listed(market.today)
    ]


def _index_changes(market: Market, query: Query) -> list[Row]:
    stocks, blank = _securities(market).filter("is_primary"), pl.lit("")
    added = stocks.select(date="first_trade_date", symbol="symbol", addedSecurity="name", reason=pl.lit("Listed."))
    removed = stocks.drop_nulls("last_trade_date").select(
        date="last_trade_date", removedTicker="symbol", removedSecurity="name", reason=pl.lit("Delisted.")
    )
    rows = pl.concat([added, removed], how="diagonal").sort("date", descending=True, maintain_order=True)
    return rows.with_columns(
        pl.col(pl.String).fill_null(blank), dateAdded=pl.col("date").dt.strftime("%B %-d, %Y")
    ).to_dicts()


def _economic_calendar(market: Market, query: Query) -> list[Row]:
    return [
        {"date": row["time"], "country": "US", "event": row["event"], "currency": "USD", "impact": "High"}
        | {"previous": row["previous"], "estimate": None, "actual": row["value"]}
        | {"change": round(row["value"] - row["previous"], 2)}
        | {"changePercentage": round(100 * (row["value"] / row["previous"] - 1), 3)}
        for row in reversed(vendor.economic_releases(market, query))
    ]


def _with_symbol(route: _StockRoute, market: Market, security: Security, query: Query) -> list[Row]:
    symbol = security.symbol_on(market.today, "-")
    return [{"symbol": symbol} | row for row in route(market, security, query)]


def _calendar(route: _StockRoute, market: Market, query: Query) -> list[Row]:
    rows = (row for stock in market.by_vendor_symbol.values() for row in _with_symbol(route, market, stock, query))
    return sorted(rows, key=lambda row: row["date"], reverse=True)


_STOCK_ROUTES: dict[str, _StockRoute] = {
    "historical-price-eod/full": _split_adjusted,
    "historical-price-eod/non-split-adjusted": partial(_adjusted, pl.lit(1)),
    "historical-price-eod/dividend-adjusted": partial(_adjusted, pl.col("later_actions")),
    "historical-market-capitalization": _market_values,
    "splits": _splits,
    "dividends": _dividends,
    "earnings": _earnings,
    "profile": _profile,
    "shares-float": _float,
    "analyst-estimates": fmp_research.estimates,
    "grades": fmp_research.grades,
    "grades-historical": fmp_research.grade_counts,
    "price-target-news": fmp_research.targets,
    "price-target-consensus": fmp_research.target_consensus,
    "news/stock": fmp_research.news,
    "earning-call-transcript": fmp_research.transcript,
    "earning-call-transcript-dates": fmp_research.transcript_dates,
    "senate-trades": fmp_research.congress_trades,
    "house-trades": fmp_research.congress_trades,
    "insider-trading/search": fmp_research.insider_trades,
    **{name: partial(fmp_statements.standardized, part) for name, part in _STATEMENTS.items()},
    **{f"{name}-as-reported": partial(fmp_statements.as_reported, part) for name, part in _STATEMENTS.items()},
}
_MARKET_ROUTES: dict[str, Callable[[Market, Query], list[Row]]] = {
    "delisted-companies": _delisted,
    "symbol-change": _symbol_changes,
    "sp500-constituent": _index_members,
    "historical-sp500-constituent": _index_changes,
    "economic-calendar": _economic_calendar,
    "earnings-calendar": partial(_calendar, _earnings),
    "dividends-calendar": partial(_calendar, _dividends),
    "splits-calendar": partial(_calendar, _splits),
    "etf/holdings": fmp_research.etf_holdings,
    "funds/disclosure": fmp_research.fund_disclosure,
}


def render(market: Market, path: str, query: Query) -> Reply:
    if path.startswith("/api/"):
        return json_reply({"Error Message": "Legacy Endpoint : Legacy endpoints are no longer supported."}, 403)
    name = path.removeprefix("/stable/")
    if name in _MARKET_ROUTES:
        rows = _MARKET_ROUTES[name](market, query)
    elif name in _STOCK_ROUTES:
        security = vendor.find(market, query.get("symbol") or query["symbols"])
        route = _STOCK_ROUTES[name]
        named = route if route is fmp_research.transcript_dates else partial(_with_symbol, route)
        rows = named(market, security, query) if security else []
    else:
        return json_reply([], 404)
    limit = min(int(query.get("limit", len(rows))), _PAGE_CAPS.get(name, len(rows)))
    return json_reply(rows[int(query.get("page", 0)) * limit :][:limit])
