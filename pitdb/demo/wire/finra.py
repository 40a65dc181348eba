"""FINRA's files, under the symbols of their day. A file that is not out yet is a 403."""

import re
from datetime import date

import polars as pl

from pitdb.demo.market import Market
from pitdb.demo.server import Reply
from pitdb.demo.wire.common import ACCESS_DENIED, Query, delimited, fixed, of_securities


def _short_interest(market: Market, day: date) -> Reply:
    positions = market.table("short_interest").filter(settlement_date=day)
    if positions.is_empty():
        return ACCESS_DENIED
    change = pl.col("shares_short") - pl.col("previous_short")
    percent = pl.when(pl.col("previous_short") > 0).then(100 * change / pl.col("previous_short"))
    rows = of_securities(
        market,
        positions,
        symbol=lambda security: security.symbol_on(day, ""),
        name=lambda security: security.company.name_on(day)[:30],
        exchange=lambda security: security.company.exchange,
    ).select(
        accountingYearMonthNumber=pl.lit(f"{day:%Y%m%d}"),
        symbolCode="symbol",
        issueName="name",
        issuerServicesGroupExchangeCode=pl.col("exchange").replace({"NYSE": "A", "NASDAQ": "R"}),
        marketClassCode=pl.col("exchange").replace({"NASDAQ": "NNM"}),
        currentShortPositionQuantity="shares_short",
        previousShortPositionQuantity="previous_short",
        stockSplitFlag=pl.when("split").then(pl.lit("S")),
        averageDailyVolumeQuantity="average_volume",
        daysToCoverQuantity=fixed((pl.col("shares_short") / pl.col("average_volume")).clip(1, 999.99), 2),
        revisionFlag=pl.when("revises_previous").then(pl.lit("R")),
        changePercent=fixed(percent.otherwise(100), 2),
        changePreviousNumber=change,
        settlementDate="settlement_date",
    )
    return Reply(delimited(rows.sort("symbolCode"), "|"), "text/csv")


def _short_volume(market: Market, facility: str, day: date) -> Reply:
    """All volume is in the consolidated file; the others are valid and empty."""
    volumes = market.table("short_volume").filter(date=day)
    if volumes.is_empty():
        return ACCESS_DENIED
    rows = of_securities(market, volumes, symbol=lambda security: security.symbol_on(day, "/")).select(
        Date=pl.lit(f"{day:%Y%m%d}"),
        Symbol="symbol",
        ShortVolume="short_volume",
        ShortExemptVolume=0,
        TotalVolume="total_volume",
        Market=pl.lit("B,Q,N"),
    )
    rows = rows.sort("Symbol") if facility == "CNMS" else rows.clear()
    return Reply(delimited(rows, "|", "\r\n") + f"{len(rows)}\r\n".encode())


def render(market: Market, path: str, query: Query) -> Reply:
    if match := re.fullmatch(r"/equity/otcmarket/biweekly/shrt(\d{8})\.csv", path):
        return _short_interest(market, date.fromisoformat(match[1]))
    if match := re.fullmatch(r"/equity/regsho/daily/([A-Z]{4})shvol(\d{8})\.txt", path):
        return _short_volume(market, match[1], date.fromisoformat(match[2]))
    return ACCESS_DENIED
