"""Nasdaq's symbol directories."""

from pitdb.demo.market import Market
from pitdb.demo.server import Reply
from pitdb.demo.wire.common import NOT_FOUND, Query

# The exchange, the header, and a row.
_FILES = {
    "/dynamic/symdir/nasdaqlisted.txt": (
        "NASDAQ",
        "Symbol|Security Name|Market Category|Test Issue|Financial Status|Round Lot Size|ETF|NextShares",
        "{symbol}|{name} - {title}|Q|N|N|100|N|N",
    ),
    "/dynamic/symdir/otherlisted.txt": (
        "NYSE",
        "ACT Symbol|Security Name|Exchange|CQS Symbol|ETF|Round Lot Size|Test Issue|NASDAQ Symbol",
        "{symbol}|{name} {title}|N|{symbol}|N|100|N|{symbol}",
    ),
}


def render(market: Market, path: str, query: Query) -> Reply:
    if path.lower() not in _FILES:
        return NOT_FOUND
    (exchange, header, row), today = _FILES[path.lower()], market.today
    rows = sorted(
        row.format(symbol=security.symbol_on(today), name=security.company.name_on(today), title=security.title)
        for security in market.listed()
        if security.company.exchange == exchange
    )
    return Reply("\n".join([header, *rows, f"File Creation Time: {today:%m%d%Y}21:30|||||||\n"]).encode())
