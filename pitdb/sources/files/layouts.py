"""The layouts of daily price files: what their columns are called, and what their close means."""

import re
from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from datetime import date

NAMES = {
    "symbol": ("symbol", "ticker"),
    "date": ("date", "data", "trade_date", "trading_date", "day", "datetime", "timestamp", "time"),
    "open": ("open", "otwarcie"),
    "high": ("high", "najwyzszy"),
    "low": ("low", "najnizszy"),
    "close": ("close", "close_last", "zamkniecie", "closing_price", "close_price"),
    "volume": ("volume", "vol", "wolumen"),
    "adj_close": ("adj_close", "adjusted_close", "closeadj"),
    "traded_close": ("closeunadj",),
    "dividend": ("dividend", "dividends", "ex_dividend", "div_cash", "dividend_amount"),
    "split": ("split", "split_ratio", "split_factor", "stock_splits", "split_coefficient"),
}
"""Each column's spellings. Where a file has several, the first is taken."""

EXPECTED = (*(name for names in NAMES.values() for name in names), "adj_open", "per")


@dataclass(frozen=True)
class Layout:
    title: str
    marks: tuple[str, ...]
    """The columns that it is known by."""
    basis: str | None
    _: KW_ONLY
    file_name: str | None = None
    """The vendor's own way of naming a download, with the symbol as its group."""
    dividends_until: date = date.max


_NAMED_BY_SYMBOL = r"([A-Z]{1,5}(?:-[A-Z])?)\.\w+"
_STOOQ_NAME = r"([a-z0-9-]+)_us_d(?:\W|_).*"

YFINANCE = Layout("yfinance", ("stock_splits",), "total")
_STOOQ = Layout("Stooq", ("zamkniecie",), "total", file_name=_STOOQ_NAME)
_PLAIN = Layout("a plain table", (), None)

_LAYOUTS = (
    # WIKI stopped recording dividends months before it stopped recording prices.
    Layout(
        "Quandl WIKI",
        ("ex_dividend", "split_ratio"),
        "raw",
        file_name=r"WIKI-(\w+)\.\w+",
        dividends_until=date(2017, 10, 31),
    ),
    Layout("Quandl EOD", ("dividend", "split", "adj_open"), "raw", file_name=r"EOD-(\w+)\.\w+"),
    Layout("Tiingo", ("div_cash", "split_factor"), "raw"),
    Layout("Alpha Vantage", ("dividend_amount", "split_coefficient"), "raw"),
    Layout("Sharadar", ("closeunadj",), "split"),
    Layout("Nasdaq.com", ("close_last",), "split"),
    Layout("Yahoo", ("close", "adj_close"), "split", file_name=_NAMED_BY_SYMBOL),
    Layout("Stooq bulk", ("ticker", "per"), "total"),
    YFINANCE,
    _STOOQ,
)


def layout_of(columns: Collection[str], file_name: str) -> Layout:
    # Stooq's English header is that of any plain table, so only its name tells.
    otherwise = _STOOQ if re.fullmatch(_STOOQ_NAME, file_name) else _PLAIN
    return next((layout for layout in _LAYOUTS if all(mark in columns for mark in layout.marks)), otherwise)
