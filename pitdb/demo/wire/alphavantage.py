"""Alpha Vantage: one path, numbers as text, and every failure with HTTP 200."""

from collections.abc import Callable
from datetime import date, timedelta

import polars as pl

from pitdb.demo.market import Market
from pitdb.demo.server import Reply
from pitdb.demo.truth import accounts
from pitdb.demo.truth.roster import Security
from pitdb.demo.truth.statements import BASIC_SHARES, DILUTED_SHARES
from pitdb.demo.wire import common, vendor
from pitdb.demo.wire.common import Query, Row, delimited, fixed, json_reply

_COMPACT_ROWS = 100
_TIMINGS = {"before_open": "pre-market", "after_close": "post-market"}
_MONTH_END = pl.col("period_end").dt.month_end()
_INCOME = {
    "grossProfit": "GrossProfit",
    "totalRevenue": "Revenues",
    "costOfRevenue": "CostOfRevenue",
    "costofGoodsAndServicesSold": "CostOfRevenue",
    "operatingIncome": "OperatingIncomeLoss",
    "sellingGeneralAndAdministrative": "SellingGeneralAndAdministrativeExpense",
    "researchAndDevelopment": "ResearchAndDevelopmentExpense",
    "operatingExpenses": "OperatingExpenses",
    "interestExpense": "InterestExpense",
    "depreciationAndAmortization": accounts.DEPRECIATION,
    "incomeBeforeTax": accounts.PRETAX,
    "incomeTaxExpense": "IncomeTaxExpenseBenefit",
    "netIncomeFromContinuingOperations": "NetIncomeLoss",
    "ebit": "OperatingIncomeLoss",
    "netIncome": "NetIncomeLoss",
}
_INCOME_UNKNOWN = """investmentIncomeNet netInterestIncome interestIncome nonInterestIncome
    otherNonOperatingIncome depreciation interestAndDebtExpense comprehensiveIncomeNetOfTax ebitda"""
_OVERVIEW_UNKNOWN = """EBITDA PERatio PEGRatio BookValue DividendPerShare DividendYield EPS RevenuePerShareTTM
    ProfitMargin OperatingMarginTTM ReturnOnAssetsTTM ReturnOnEquityTTM RevenueTTM GrossProfitTTM
    DilutedEPSTTM QuarterlyEarningsGrowthYOY QuarterlyRevenueGrowthYOY AnalystTargetPrice
    AnalystRatingStrongBuy AnalystRatingBuy AnalystRatingHold AnalystRatingSell AnalystRatingStrongSell
    TrailingPE ForwardPE PriceToSalesRatioTTM PriceToBookRatio EVToRevenue EVToEBITDA Beta 52WeekHigh
    52WeekLow 50DayMovingAverage 200DayMovingAverage SharesFloat PercentInsiders PercentInstitutions
    DividendDate ExDividendDate LatestQuarter Address"""


def _csv(rows: pl.DataFrame) -> Reply:
    return Reply(delimited(rows, newline="\r\n"), "application/x-download")


def _texts(rows: pl.DataFrame) -> list[Row]:
    return rows.cast(pl.String).fill_null("None").to_dicts()


def _table(rows: pl.DataFrame, query: Query, **head: str) -> Reply:
    return _csv(rows) if query.get("datatype") == "csv" else json_reply({**head, "data": _texts(rows)})


def _daily(market: Market, security: Security, query: Query) -> Reply:
    full, adjusted = query.get("outputsize") == "full", query["function"].endswith("ADJUSTED")
    bars = vendor.adjusted_bars(market, security)
    rows = (bars if full else bars.head(_COMPACT_ROWS)).select(
        pl.col("date").alias("timestamp"),
        *(fixed(name, 4) for name in ("open", "high", "low", "close")),
        *([fixed(pl.col("close") / pl.col("later_actions"), 4).alias("adjusted_close")] if adjusted else []),
        "volume",
        **({"dividend_amount": fixed("dividend", 4), "split_coefficient": pl.col("split")} if adjusted else {}),
    )
    if query.get("datatype") == "csv":
        return _csv(rows)
    numbered = {name: f"{place}. {name.replace('_', ' ')}" for place, name in enumerate(rows.columns[1:], 1)}
    days = rows["timestamp"].to_list()
    meta = {
        "1. Information": "Daily Time Series with Splits and Dividend Events"
        if adjusted
        else "Daily Prices (open, high, low, close) and Volumes",
        "2. Symbol": query["symbol"],
        "3. Last Refreshed": days[0],
        "4. Output Size": "Full size" if full else "Compact",
        "5. Time Zone": "US/Eastern",
    }
    series = dict(zip(days, _texts(rows.drop("timestamp").rename(numbered)), strict=True))
    return json_reply({"Meta Data": meta, "Time Series (Daily)": series})


def _quote(market: Market, security: Security, query: Query) -> Reply:
    last = vendor.quote(market, security)
    prices = [f"{last[name]:.4f}" for name in ("open", "high", "low", "close")]
    values = [query["symbol"], *prices, str(last["volume"]), str(last["date"])]
    values += [f"{last['previous']:.4f}", f"{last['change']:.4f}", f"{last['percent']:.4f}%"]
    first = ["symbol", "open", "high", "low", "price", "volume"]
    if query.get("datatype") == "csv":
        names = [*first, "latestDay", "previousClose", "change", "changePercent"]
        return _csv(pl.DataFrame([values], names, orient="row"))
    names = [*first, "latest trading day", "previous close", "change", "change percent"]
    return json_reply({"Global Quote": {f"{at + 1:02}. {name}": values[at] for at, name in enumerate(names)}})


def _splits(market: Market, security: Security, query: Query) -> Reply:
    rows = vendor.splits(market, security).select(effective_date="ex_date", split_factor=fixed("value", 4))
    return _table(rows, query, symbol=query["symbol"])


def _dividends(market: Market, security: Security, query: Query) -> Reply:
    rows = vendor.dividends(market, security).select(
        ex_dividend_date="date", declaration_date="declared", record_date="date", payment_date="paid", amount="dividend"
    )
    return _table(rows, query, symbol=query["symbol"])


def _earnings(market: Market, security: Security, query: Query) -> Reply:
    reports = vendor.reports(market, security)
    quarters = reports.select(
        fiscalDateEnding=_MONTH_END,
        reportedDate=pl.when("placeholder").then(_MONTH_END).otherwise("report_date"),
        reportedEPS="eps_actual",
        estimatedEPS="eps_estimate",
        surprise="beat",
        surprisePercentage="beat_percent",
        reportTime=pl.col("timing").replace(_TIMINGS),
    )
    years = reports.group_by("fiscal_year", maintain_order=True).agg(
        fiscalDateEnding=_MONTH_END.max(), reportedEPS=pl.col("eps_actual").sum().round(2)
    )
    annual, quarterly = _texts(years.drop("fiscal_year")), _texts(quarters)
    return json_reply({"symbol": query["symbol"], "annualEarnings": annual, "quarterlyEarnings": quarterly})


def _estimates(market: Market, security: Security, query: Query) -> Reply:
    def spread(name: str, column: str, places: int) -> dict[str, pl.Expr]:
        mean, margin = pl.col(column), 0.05 * pl.col(column).abs()
        bounds = {"average": mean, "high": mean + margin, "low": mean - margin, "analyst_count": pl.lit(8.0)}
        return {f"{name}_estimate_{key}": fixed(value, places) for key, value in bounds.items()}

    revisions = (f"{way}_trailing_{days}_days" for days in (7, 30) for way in ("up", "down"))
    rows = vendor.reports(market, security, coming=True).select(
        date=_MONTH_END,
        horizon=pl.lit("fiscal quarter"),
        **spread("eps", "eps_estimate", 4),
        **{f"eps_estimate_average_{days}_days_ago": fixed("eps_estimate", 4) for days in (7, 30, 60, 90)},
        **{f"eps_estimate_revision_{name}": pl.lit("0.0000") for name in revisions},
        **spread("revenue", "revenue_estimate", 2),
    )
    return json_reply({"symbol": query["symbol"], "estimates": _texts(rows)})


def _transcript(market: Market, security: Security, query: Query) -> Reply:
    speeches = [
        {"speaker": "Ada Simm", "title": "Chief Executive Officer", "content": row["summary"], "sentiment": "0.5"}
        for row in vendor.commentary(market, security)
        if f"{row['fiscal_year']}Q{row['fiscal_quarter']}" == query["quarter"]
    ]
    return json_reply({"symbol": query["symbol"], "quarter": query["quarter"], "transcript": speeches})


def _income(market: Market, security: Security, query: Query) -> Reply:
    annual, quarterly = (
        [
            {"fiscalDateEnding": row["month_end"], "reportedCurrency": "USD"}
            | {field: str(row[tag]) for field, tag in _INCOME.items()}
            | dict.fromkeys(_INCOME_UNKNOWN.split(), "None")
            for row in vendor.statements(market, security, yearly)
        ]
        for yearly in (True, False)
    )
    return json_reply({"symbol": query["symbol"], "annualReports": annual, "quarterlyReports": quarterly})


def _shares(market: Market, security: Security, query: Query) -> Reply:
    counts = {"shares_outstanding_diluted": DILUTED_SHARES, "shares_outstanding_basic": BASIC_SHARES}
    rows = [
        {"date": row["month_end"]} | {field: str(row[tag]) for field, tag in counts.items()}
        for row in vendor.statements(market, security, annual=False)
    ]
    return json_reply({"symbol": query["symbol"], "status": "success", "data": rows})


def _overview(market: Market, security: Security, query: Query) -> Reply:
    company, last = security.company, vendor.quote(market, security)
    known = {
        "Symbol": query["symbol"],
        "AssetType": "Common Stock",
        "Name": company.name_on(market.today),
        "Description": "A simulated company.",
        "CIK": str(company.cik),
        "Exchange": company.exchange,
        "Currency": "USD",
        "Country": "USA",
        "Sector": company.industry.sector.upper(),
        "Industry": company.industry.name.upper(),
        "OfficialSite": common.WEBSITE,
        "FiscalYearEnd": f"{date(2000, company.fiscal_month, 1):%B}",
        "MarketCapitalization": str(last["value"]),
        "SharesOutstanding": str(last["shares"]),
    }
    return json_reply(known | dict.fromkeys(_OVERVIEW_UNKNOWN.split(), "None"))


def _options(market: Market, query: Query) -> Reply:
    day, symbol = date.fromisoformat(query.get("date", str(market.trading_days[-1]))), query["symbol"]
    security = market.holder(symbol.upper().replace("-", "."), day)
    chain = market.chain(security, day) if security else None
    if chain is None:
        message = f"No data for symbol {symbol} on date {day}."
        return json_reply({"endpoint": "Historical Options", "message": message, "data": []})
    rows = chain.select(
        contractID="contract",
        symbol=pl.lit(symbol),
        expiration="expiry",
        strike=fixed("strike", 2),
        type="option_type",
        last=fixed("mark", 2),
        mark=fixed("mark", 2),
        bid=fixed("bid", 2),
        bid_size=10,
        ask=fixed("ask", 2),
        ask_size=10,
        **{name: name for name in ("volume", "open_interest", "date")},
        implied_volatility=fixed("iv", 5),
        **{greek: fixed(greek, 5) for greek in ("delta", "gamma", "theta", "vega", "rho")},
    )
    return _table(rows, query, endpoint="Historical Options", message="success")


def _listings(market: Market, query: Query) -> Reply:
    market = market.as_of(min(market.today, date.fromisoformat(query.get("date", str(market.today)))))
    dead = query.get("state") == "delisted"
    rows = market.securities().filter(pl.col("last_trade_date").is_not_null() == dead)
    listing = rows.select(
        pl.col("symbol").str.replace(".", "-", literal=True),
        "name",
        "exchange",
        assetType=pl.lit("Stock"),
        ipoDate="first_trade_date",
        delistingDate=pl.col("last_trade_date").cast(pl.String).fill_null("null"),
        status=pl.lit("Delisted" if dead else "Active"),
    )
    return _csv(listing.sort("symbol", "ipoDate"))


def _calendar(market: Market, query: Query) -> Reply:
    last = market.today + timedelta(days=31 * int(query.get("horizon", "3month").removesuffix("month")))
    is_coming = pl.col("report_date").is_between(market.today, last, "right")
    reports = vendor.report_calendar(market, query, "-").filter(is_coming)
    rows = reports.select(
        "symbol",
        "name",
        reportDate="report_date",
        fiscalDateEnding=_MONTH_END,
        estimate="eps_estimate",
        currency=pl.lit("USD"),
        timeOfTheDay=pl.col("timing").replace(_TIMINGS),
    )
    return _csv(rows)


def _artificial_options(market: Market, query: Query) -> Reply:
    """A refusal that carries invented rows, with the warning only in `message`."""
    row = {"contractID": "XXYYZZ999999C00020000", "symbol": "XXYYZZ", "expiration": "2099-99-99", "type": "call"}
    row |= dict.fromkeys(("strike", "last", "mark", "bid", "ask"), "20.00") | {"date": "2049-99-99"}
    row |= dict.fromkeys(("bid_size", "ask_size", "volume", "open_interest"), "100")
    message = "This is a premium endpoint. ***THE SAMPLE DATA SCHEMA BELOW IS ARTIFICIAL***."
    return json_reply({"endpoint": "Realtime Options", "message": message, "data": [row]})


_MARKET_ROUTES = {
    "REALTIME_OPTIONS": _artificial_options,
    "HISTORICAL_OPTIONS": _options,
    "LISTING_STATUS": _listings,
    "EARNINGS_CALENDAR": _calendar,
}
_STOCK_ROUTES: dict[str, Callable[[Market, Security, Query], Reply]] = {
    "TIME_SERIES_DAILY": _daily,
    "TIME_SERIES_DAILY_ADJUSTED": _daily,
    "GLOBAL_QUOTE": _quote,
    "SPLITS": _splits,
    "DIVIDENDS": _dividends,
    "EARNINGS": _earnings,
    "EARNINGS_ESTIMATES": _estimates,
    "EARNINGS_CALL_TRANSCRIPT": _transcript,
    "INCOME_STATEMENT": _income,
    "SHARES_OUTSTANDING": _shares,
    "OVERVIEW": _overview,
}


def render(market: Market, path: str, query: Query) -> Reply:
    if path != "/query":
        return common.NOT_FOUND
    function, security = query.get("function", ""), vendor.find(market, query.get("symbol", ""))
    if function in _MARKET_ROUTES:
        return _MARKET_ROUTES[function](market, query)
    if function in _STOCK_ROUTES and security:
        return _STOCK_ROUTES[function](market, security, query)
    advice = "Please retry or visit the documentation (https://www.alphavantage.co/documentation/)"
    return json_reply({"Error Message": f"Invalid API call. {advice} for {function}."})
