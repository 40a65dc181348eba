"""Finnhub: nothing pages, and an unknown ticker is no error."""

import zlib
from collections.abc import Callable
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

import polars as pl

from pitdb.clock.instants import NEW_YORK
from pitdb.demo.market import Market
from pitdb.demo.server import Reply
from pitdb.demo.truth.roster import Security
from pitdb.demo.wire import common, vendor
from pitdb.demo.wire.common import Query, Row, json_reply, within

_NO_QUOTE = {"c": 0, "d": None, "dp": None, "h": 0, "l": 0, "o": 0, "pc": 0, "t": 0}
_NEWS_CAP = 250


def _seconds(day: date, hour: int) -> int:
    return int(datetime.combine(day, time(hour), ZoneInfo(NEW_YORK)).timestamp())


def _quote(market: Market, security: Security, query: Query) -> Row:
    if not security.company.is_listed(market.today):
        return _NO_QUOTE
    last = vendor.quote(market, security)
    names = {"c": "close", "d": "change", "dp": "percent", "h": "high", "l": "low", "o": "open", "pc": "previous"}
    return {key: last[name] for key, name in names.items()} | {"t": _seconds(last["date"], 16)}


def _profile(market: Market, security: Security, query: Query) -> Row:
    company, last = security.company, vendor.quote(market, security)
    return {
        "country": "US",
        "currency": "USD",
        "estimateCurrency": "USD",
        "exchange": company.exchange,
        "finnhubIndustry": company.industry.sector,
        "ipo": company.listed_on,
        "logo": "",
        "marketCapitalization": last["value"] / 1e6,
        "name": company.name_on(market.today),
        "phone": "",
        "shareOutstanding": round(last["shares"] / 1e6, 2),
        "ticker": query["symbol"],
        "weburl": common.WEBSITE,
    }


def _metrics(market: Market, security: Security, query: Query) -> Row:
    def series(annual: bool) -> Row:
        rows = vendor.statements(market, security, annual)
        return {
            "bookValue": [{"period": row["period_end"], "v": row["StockholdersEquity"] / 1e6} for row in rows],
            "eps": [{"period": row["period_end"], "v": row["EarningsPerShareDiluted"]} for row in rows],
        }

    year = vendor.adjusted_bars(market, security).head(252)
    metric = year.select(
        (pl.col("volume").head(10).mean() / 1e6).alias("10DayAverageTradingVolume"),
        (pl.col("high") / pl.col("later_splits")).max().alias("52WeekHigh"),
        (pl.col("low") / pl.col("later_splits")).min().alias("52WeekLow"),
        marketCapitalization=vendor.quote(market, security)["value"] / 1e6,
    ).row(0, named=True)
    history = {"annual": series(annual=True), "quarterly": series(annual=False)}
    return {"metric": metric, "metricType": "all", "series": history, "symbol": query["symbol"]}


def _financials(market: Market, security: Security, query: Query) -> Row:
    """Each filing's own period as it was tagged: year to date, and never rewritten."""
    annual, cik = query.get("freq", "annual") == "annual", str(security.company.cik)
    filings = market.table("statements", security).filter((pl.col("fiscal_quarter") == 4) == annual, period="Q")
    filings = filings.filter(within("period_end", query)).with_columns(accepted=common.wall_time("accepted_at"))
    to_date = pl.col("quarters").is_in([0]) | (pl.col("quarters") == pl.col("fiscal_quarter"))
    facts, data = market.table("facts", security).filter(to_date), []
    for filing in filings.reverse().to_dicts():
        own = facts.filter(accession=filing["accession"], period_end=filing["period_end"])
        if own.is_empty():
            continue
        lines = own.select(
            concept="us-gaap_" + pl.col("concept"),
            label="concept",
            unit=pl.col("unit").str.to_lowercase(),
            value="value",
        )
        parts = {"bs": "BS", "cf": "CF", "ic": "IS"}
        report = {
            "accessNumber": filing["accession"],
            "symbol": query["symbol"],
            "cik": cik,
            "form": filing["form"],
            "year": filing["fiscal_year"],
            "quarter": filing["fiscal_quarter"] % 4,
            "startDate": f"{own['period_start'].min()!s} 00:00:00",
            "endDate": f"{filing['period_end']} 00:00:00",
            "filedDate": f"{filing['filing_date']} 00:00:00",
            "acceptedDate": filing["accepted"],
            "report": {key: lines.filter(own["statement"] == part).to_dicts() for key, part in parts.items()},
        }
        data.append(report)
    return {"cik": cik, "data": data, "symbol": query["symbol"]}


def _news(market: Market, security: Security, query: Query) -> list[Row]:
    return [
        {"category": "company", "datetime": _seconds(row["day"], 17), "headline": row["headline"]}
        | {"id": zlib.crc32(row["url"].encode()), "image": "", "related": query["symbol"]}
        | {"source": "Simulated Wire", "summary": row["summary"], "url": row["url"]}
        for row in vendor.commentary_within(market, security, query)[:_NEWS_CAP]
    ]


def _recommendations(market: Market, security: Security, query: Query) -> list[Row]:
    return [
        {"buy": buy, "hold": hold, "period": month, "sell": 1, "strongBuy": 0, "strongSell": 0}
        | {"symbol": query["symbol"]}
        for month, buy, hold in vendor.recommendations(market, security)[:4]
    ]


def _grades(market: Market, security: Security, query: Query) -> list[Row]:
    return [
        {"symbol": query["symbol"], "gradeTime": int(datetime.combine(row["day"], time(), UTC).timestamp())}
        | {"company": row["broker"], "fromGrade": row["earlier_grade"], "toGrade": row["grade"]}
        | {"action": vendor.grade_change(row, "up", "down", "main")}
        for row in vendor.commentary_within(market, security, query)
    ]


def _target(market: Market, security: Security, query: Query) -> Row:
    for row in vendor.commentary(market, security):
        levels = ("targetHigh", "targetLow", "targetMean", "targetMedian")
        head = {"lastUpdated": f"{row['day']} 00:00:00", "numberAnalysts": 1, "symbol": query["symbol"]}
        return head | dict.fromkeys(levels, round(row["target"] / row["later_splits"], 2))
    return {}


def _insider_changes(market: Market, security: Security, query: Query) -> pl.DataFrame:
    change = pl.when(pl.col("code") == "P").then("shares").otherwise(-pl.col("shares"))
    rows = market.table("insider_trades", security).filter(within("period_end", query))
    return rows.with_columns(change=change, symbol=pl.lit(query["symbol"]))


def _insider_trades(market: Market, security: Security, query: Query) -> Row:
    latest = _insider_changes(market, security, query).reverse().head(100)
    rows = latest.select(
        "change",
        "symbol",
        currency=pl.lit(""),
        filingDate="filing_date",
        id="accession",
        isDerivative=False,
        name="owner",
        share="shares_after",
        source=pl.lit("sec"),
        transactionCode="code",
        transactionDate="period_end",
        transactionPrice="price",
    )
    return {"data": rows.to_dicts(), "symbol": query["symbol"]}


def _insider_sentiment(market: Market, security: Security, query: Query) -> Row:
    traded, net = pl.col("period_end").dt, pl.col("change").sum()
    months = _insider_changes(market, security, query).group_by(
        "symbol", year=traded.year(), month=traded.month(), maintain_order=True
    )
    return {"data": months.agg(net, mspr=100 * net / pl.col("shares").sum()).to_dicts(), "symbol": query["symbol"]}


def _earnings(market: Market, security: Security, query: Query) -> list[Row]:
    rows = vendor.reports(market, security).head(int(query.get("limit", 1000)))
    return rows.select(
        actual="eps_actual",
        estimate="eps_estimate",
        period=pl.col("period_end").dt.month_end(),
        quarter="fiscal_quarter",
        surprise="beat",
        surprisePercent="beat_percent",
        symbol=pl.lit(query["symbol"]),
        year="fiscal_year",
    ).to_dicts()


def _splits(market: Market, security: Security, query: Query) -> list[Row]:
    rows = vendor.splits(market, security).filter(within("ex_date", query))
    return rows.select(symbol=pl.lit(query["symbol"]), date="ex_date", fromFactor="old", toFactor="new").to_dicts()


def _earnings_calendar(market: Market, query: Query) -> Row:
    reports = vendor.report_calendar(market, query, ".").filter(within("report_date", query)).reverse()
    rows = reports.select(
        "symbol",
        date="report_date",
        epsActual="eps_actual",
        epsEstimate="eps_estimate",
        hour=pl.col("timing").replace({"before_open": "bmo", "after_close": "amc"}),
        quarter="fiscal_quarter",
        revenueActual="revenue",
        revenueEstimate="revenue_estimate",
        year="fiscal_year",
    )
    return {"earningsCalendar": rows.to_dicts()}


def _economic_calendar(market: Market, query: Query) -> Row:
    rows = [
        {"actual": row["value"], "country": "US", "estimate": None, "event": row["event"], "impact": "high"}
        | {"prev": row["previous"], "time": row["time"], "unit": ""}
        for row in vendor.economic_releases(market, query)
    ]
    return {"economicCalendar": rows}


def _ipo_calendar(market: Market, query: Query) -> Row:
    rows = market.securities().filter(within("first_trade_date", query)).sort("first_trade_date", "cusip")
    latest = rows.reverse().head(200)
    offers = latest.select(
        "exchange",
        "name",
        "symbol",
        date="first_trade_date",
        status=pl.lit("priced"),
        **dict.fromkeys(("numberOfShares", "price", "totalSharesValue")),
    )
    return {"ipoCalendar": offers.to_dicts()}


def _symbols(market: Market, query: Query) -> list[Row]:
    return [
        {"currency": "USD", "description": stock.company.name_on(market.today).upper(), "type": "Common Stock"}
        | dict.fromkeys(("displaySymbol", "symbol"), stock.symbol_on(market.today))
        | dict.fromkeys(("figi", "figiComposite", "shareClassFIGI"), f"SIM{stock.cusip}")
        | {"isin": "", "mic": "XNYS" if stock.company.exchange == "NYSE" else "XNAS", "symbol2": ""}
        for stock in market.listed()
    ]


_MARKET_ROUTES: dict[str, Callable[[Market, Query], object]] = {
    "calendar/earnings": _earnings_calendar,
    "calendar/economic": _economic_calendar,
    "calendar/ipo": _ipo_calendar,
    "stock/symbol": _symbols,
}
# Each with what it answers for an unknown ticker.
_STOCK_ROUTES: dict[str, tuple[Callable[[Market, Security, Query], object], object]] = {
    "quote": (_quote, _NO_QUOTE),
    "stock/profile2": (_profile, {}),
    "stock/metric": (_metrics, {"metric": {}, "metricType": "all", "series": {}}),
    "stock/financials-reported": (_financials, {"cik": "", "data": []}),
    "company-news": (_news, []),
    "stock/recommendation": (_recommendations, []),
    "stock/upgrade-downgrade": (_grades, []),
    "stock/price-target": (_target, {}),
    "stock/insider-transactions": (_insider_trades, {"data": []}),
    "stock/insider-sentiment": (_insider_sentiment, {"data": []}),
    "stock/earnings": (_earnings, []),
    "stock/split": (_splits, []),
}
NO_ACCESS = json_reply({"error": "You don't have access to this resource."}, 403)


def render(market: Market, path: str, query: Query) -> Reply:
    name = path.removeprefix("/api/v1/")
    if name in _MARKET_ROUTES:
        return json_reply(_MARKET_ROUTES[name](market, query))
    if name not in _STOCK_ROUTES:
        return NO_ACCESS
    (route, unknown), security = _STOCK_ROUTES[name], vendor.find(market, query["symbol"])
    return json_reply(route(market, security, query) if security else unknown)
