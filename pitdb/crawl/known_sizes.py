"""What replies are known to weigh, for a plan that is made before any has been fetched."""

from datetime import date
from typing import NamedTuple

from pitdb.crawl.request import Request
from pitdb.sources.alpaca.bars import BARS_A_PAGE

_KB, _MB = 1e3, 1e6
_USUAL_BYTES = 60 * _KB
_BYTES = {
    ("sec", "companyfacts_zip"): 1_300 * _MB,
    ("sec", "submissions_zip"): 1_500 * _MB,
    ("sec", "statement_data_set"): 80 * _MB,
    ("sec", "holdings_data_set"): 60 * _MB,
    ("sec", "insider_data_set"): 10 * _MB,
    ("sec", "fails_to_deliver"): 1.2 * _MB,
    ("sec", "quarterly_index"): 25 * _MB,
    ("sec", "daily_index"): 500 * _KB,
    ("sec", "companyfacts"): 3 * _MB,
    ("sec", "submissions"): 170 * _KB,
    ("sec", "cover_page"): 2 * _MB,
    ("sec", "company_tickers_exchange"): 500 * _KB,
    ("finra", "short_interest"): 2 * _MB,
    ("finra", "short_volume"): 300 * _KB,
    ("nasdaq", "nasdaq_listed"): 350 * _KB,
    ("nasdaq", "other_listed"): 500 * _KB,
    ("tiingo", "supported_tickers"): 800 * _KB,
    ("tiingo", "prices"): 2 * _MB,
    ("massive", "market_day"): 1.2 * _MB,
    ("fmp", "prices_as_traded"): 600 * _KB,
    ("alphavantage", "daily"): 300 * _KB,
    ("alphavantage", "historical_options"): 1 * _MB,
    ("cboe", "delayed_chain"): 1 * _MB,
}
_PAGES_OF_THE_MARKET = {("alpaca", "corporate_actions"): 500, ("massive", "dividends"): 400, ("massive", "tickers"): 18}
_PAGE_BYTES = 250 * _KB
_BAR_BYTES = 110
_SESSIONS_A_DAY = 252 / 365
_SHARE_OF_YEARS_TRADED = 0.5
"""Of the tickers since 2016, most were listed late or have gone."""
_STORED_SHARE_OF_TEXT = 0.15


class Size(NamedTuple):
    """Of a request with all its pages."""

    pages: int
    bytes: float
    bytes_stored: float


def size_of(request: Request, today: date, *, is_first: bool) -> Size:
    key = request.endpoint.provider.name, request.endpoint.name
    pages, size = 1, _BYTES.get(key, _USUAL_BYTES)
    if "asof" in (params := request.params):
        sessions = (today - date.fromisoformat(params["start"])).days * _SESSIONS_A_DAY
        symbols = params["symbols"].count(",") + 1
        bars = symbols * sessions * (_SHARE_OF_YEARS_TRADED if is_first and symbols > 100 else 1)
        pages, size = int(bars // BARS_A_PAGE) + 1, bars * _BAR_BYTES
    elif key in _PAGES_OF_THE_MARKET and is_first and params.keys().isdisjoint(("symbols", "ticker")):
        pages = _PAGES_OF_THE_MARKET[key]
        size = pages * _PAGE_BYTES
    return Size(pages, size, size * (1 if request.url.endswith(".zip") else _STORED_SHARE_OF_TEXT))
