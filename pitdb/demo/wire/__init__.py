"""The market in each provider's wire format. Every renderer is a pure function of market, path and query."""

from pitdb.demo.market import Market
from pitdb.demo.server import Reply, Request
from pitdb.demo.wire import alpaca, alphavantage, cboe, finnhub, finra, fmp, fred, french, nasdaq, sec, tiingo
from pitdb.demo.wire.common import NOT_FOUND, Renderer

HOSTS: dict[str, Renderer] = {
    "www.sec.gov": sec.render,
    "data.sec.gov": sec.render,
    "www.alphavantage.co": alphavantage.render,
    "financialmodelingprep.com": fmp.render,
    "finnhub.io": finnhub.render,
    "cdn.finra.org": finra.render,
    "api.stlouisfed.org": fred.render,
    "fred.stlouisfed.org": fred.render,
    "alfred.stlouisfed.org": fred.render,
    "www.nasdaqtrader.com": nasdaq.render,
    "cdn-api.cboe.com": cboe.render,
    "data.alpaca.markets": alpaca.render,
    "apimedia.tiingo.com": tiingo.render,
    "mba.tuck.dartmouth.edu": french.render,
}


def render(market: Market, url: str) -> Reply:
    """What a provider in good health answers at a real URL. Any key is accepted, and so is none."""
    request = Request(url)
    if request.host not in HOSTS:
        return NOT_FOUND
    try:
        return HOSTS[request.host](market, request.path, request.query)
    except (KeyError, ValueError) as error:
        return Reply(f"A parameter is missing or malformed: {error}".encode(), status=400)
