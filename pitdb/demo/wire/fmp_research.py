"""FMP on what is said of a stock and who trades it: analysts, news, insiders, funds and Congress."""

from datetime import timedelta

import polars as pl

from pitdb.demo.market import Market
from pitdb.demo.truth.ownership import MANAGERS
from pitdb.demo.truth.roster import Security
from pitdb.demo.wire import common, vendor
from pitdb.demo.wire.common import WEBSITE, Query, Row

FUND = "ZETF"  # holds what the first 13F manager holds
_FUND_CIK = min(MANAGERS)
_SITE = WEBSITE.removeprefix("https://")
_PART_OF_REVENUE = {"revenue": 1, "ebitda": 0.12, "ebit": 0.09, "netIncome": 0.06, "sgaExpense": 0.25}
_BOUNDS = {"Low": -0.05, "High": 0.05, "Avg": 0}


def estimates(market: Market, security: Security, query: Query) -> list[Row]:
    rows, quarters = vendor.reports(market, security, coming=True), 1
    if query.get("period", "annual") == "annual":
        rows, quarters = rows.filter(fiscal_quarter=4), 4
    return [
        {"date": end, "numAnalystsRevenue": 8, "numAnalystsEps": 8}
        | {f"eps{bound}": round(quarters * (eps + abs(eps) * step), 4) for bound, step in _BOUNDS.items()}
        | {
            f"{item}{bound}": round(quarters * revenue * part * (1 + step))
            for item, part in _PART_OF_REVENUE.items()
            for bound, step in _BOUNDS.items()
        }
        for end, eps, revenue in rows["period_end", "eps_estimate", "revenue_estimate"].iter_rows()
    ]


def grades(market: Market, security: Security, query: Query) -> list[Row]:
    return [
        {
            "date": row["day"],
            "gradingCompany": row["broker"],
            "previousGrade": row["earlier_grade"],
            "newGrade": row["grade"],
            "action": vendor.grade_change(row, "upgrade", "downgrade", "maintain"),
        }
        for row in vendor.commentary(market, security)
    ]


def grade_counts(market: Market, security: Security, query: Query) -> list[Row]:
    return [
        {"date": month, "analystRatingsBuy": buy, "analystRatingsHold": hold}
        | {"analystRatingsSell": 1, "analystRatingsStrongSell": 0}
        for month, buy, hold in vendor.recommendations(market, security)
    ]


def targets(market: Market, security: Security, query: Query) -> list[Row]:
    return [
        {
            "publishedDate": f"{row['day']}T22:00:00.000Z",
            "newsURL": row["url"],
            "newsTitle": row["headline"],
            "analystName": "Cleo Simm",
            "priceTarget": row["target"],
            "adjPriceTarget": round(row["target"] / row["later_splits"], 2),
            "priceWhenPosted": row["close"],
            "newsPublisher": "Simulated Wire",
            "newsBaseURL": _SITE,
            "analystCompany": row["broker"],
        }
        for row in vendor.commentary(market, security)
    ]


def target_consensus(market: Market, security: Security, query: Query) -> list[Row]:
    names = ("targetHigh", "targetLow", "targetConsensus", "targetMedian")
    return [dict.fromkeys(names, row["adjPriceTarget"]) for row in targets(market, security, query)[:1]]


def news(market: Market, security: Security, query: Query) -> list[Row]:
    return [
        {"publishedDate": f"{row['day']} 17:00:00", "publisher": "Simulated Wire", "title": row["headline"]}
        | {"image": "", "site": _SITE, "text": row["summary"], "url": row["url"]}
        for row in vendor.commentary_within(market, security, query)
    ]


def transcript(market: Market, security: Security, query: Query) -> list[Row]:
    return [
        {"period": f"Q{row['fiscal_quarter']}", "year": row["fiscal_year"], "date": row["report_date"]}
        | {"content": f"Operator: {row['headline']}.\nAda Simm: {row['summary']}"}
        for row in vendor.commentary(market, security)
        if (row["fiscal_year"], row["fiscal_quarter"]) == (int(query["year"]), int(query["quarter"]))
    ]


def transcript_dates(market: Market, security: Security, query: Query) -> list[Row]:
    return [
        {"quarter": row["fiscal_quarter"], "fiscalYear": row["fiscal_year"], "date": row["report_date"]}
        for row in vendor.commentary(market, security)
    ]


def congress_trades(market: Market, security: Security, query: Query) -> list[Row]:
    return [
        {
            "disclosureDate": row["day"],
            "transactionDate": row["day"] - timedelta(days=28),
            "firstName": "Dana",
            "lastName": "Simm",
            "office": "Dana Simm",
            "district": "DE",
            "owner": "Self",
            "assetDescription": security.company.name_on(market.today),
            "assetType": "Stock",
            "type": "Purchase" if row["fiscal_year"] % 2 else "Sale",
            "amount": "$1,001 - $15,000",
            "capitalGainsOver200USD": "False",
            "comment": "",
            "link": row["url"],
        }
        for row in vendor.commentary(market, security)
        if row["fiscal_quarter"] == 2
    ]


def insider_trades(market: Market, security: Security, query: Query) -> list[Row]:
    return [
        {
            "filingDate": row["filing_date"],
            "transactionDate": row["period_end"],
            "reportingCik": f"{row['owner_cik']:010}",
            "companyCik": f"{row['cik']:010}",
            "transactionType": "P-Purchase" if row["code"] == "P" else "S-Sale",
            "securitiesOwned": row["shares_after"],
            "reportingName": row["owner"],
            "typeOfOwner": f"officer: {row['title']}",
            "acquisitionOrDisposition": "A" if row["code"] == "P" else "D",
            "directOrIndirect": "D",
            "formType": "4",
            "securitiesTransacted": row["shares"],
            "price": row["price"],
            "securityName": security.title,
            "url": common.filing_url(row["cik"], row["accession"]),
        }
        for row in market.table("insider_trades", security).reverse().to_dicts()
    ]


def _fund_positions(market: Market, period: pl.Expr) -> list[Row]:
    rows = market.table("holdings").filter(manager_cik=_FUND_CIK).filter(period)
    positions = common.of_securities(
        market,
        rows.with_columns(percent=100 * pl.col("value") / pl.col("value").sum()),
        symbol=lambda security: security.symbol_on(market.today, "-"),
        name=lambda security: security.company.name_on(market.today),
        isin=lambda security: security.isin,
    )
    return positions.with_columns(accepted=common.wall_time("accepted_at")).to_dicts()


def etf_holdings(market: Market, query: Query) -> list[Row]:
    return [
        {"symbol": FUND, "asset": row["symbol"], "name": row["name"], "isin": row["isin"]}
        | {"securityCusip": row["cusip"], "sharesNumber": row["shares"], "weightPercentage": row["percent"]}
        | {"marketValue": row["value"], "updatedAt": row["accepted"]}
        for row in _fund_positions(market, pl.col("period_end") == pl.col("period_end").max())
        if query["symbol"] == FUND
    ]


def fund_disclosure(market: Market, query: Query) -> list[Row]:
    end = pl.col("period_end").dt
    period = (end.year() == int(query["year"])) & (end.quarter() == int(query["quarter"]))
    usual = {"lei": "N/A", "units": "NS", "cur_cd": "USD", "payoffProfile": "Long", "assetCat": "EC"}
    usual |= {"issuerCat": "CORP", "invCountry": "US", "fairValLevel": "1"}
    usual |= dict.fromkeys(("isRestrictedSec", "isCashCollateral", "isNonCashCollateral", "isLoanByFund"), "N")
    return [
        {"cik": f"{_FUND_CIK:010}", "date": row["period_end"], "acceptedDate": row["accepted"], **usual}
        | {name: row[name] for name in ("symbol", "name", "cusip", "isin")}
        | {"title": row["name"], "balance": row["shares"], "valUsd": row["value"], "pctVal": row["percent"]}
        for row in _fund_positions(market, period)
        if query["symbol"] == FUND
    ]
