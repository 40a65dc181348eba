"""The layouts of daily price files: what their columns are called, and what their close means."""

from collections.abc import Collection
from dataclasses import KW_ONLY, dataclass
from datetime import date

from pitdb.sources.file_names import STOOQ_NAME

NAMES = {
    "symbol": ("symbol", "ticker"),
    "date": ("date", "data", "trade_date", "trading_date", "day", "datetime", "timestamp", "time", "ex_date"),
    "open": ("open", "otwarcie"),
    "high": ("high", "najwyzszy"),
    "low": ("low", "najnizszy"),
    "close": ("close", "close_last", "zamkniecie", "closing_price", "close_price"),
    "volume": ("volume", "vol", "wolumen"),
    "adj_close": ("adj_close", "adjusted_close", "closeadj"),
    "ret": ("ret", "return", "returns", "daily_return", "total_return"),
    "traded_close": ("closeunadj",),
    "dividend": ("dividend", "dividends", "ex_dividend", "div_cash", "dividend_amount"),
    "split": ("split", "split_ratio", "split_factor", "stock_splits", "split_coefficient"),
}
"""Each column's spellings. Where a file has several, the first is taken."""

TICKER = r"^[A-Z]{1,5}([./-][A-Z]{1,3})?$"
"""How a cell or a column's name must look to be taken for a symbol where nothing says that it is one."""

EXPECTED = (*(name for names in NAMES.values() for name in names), "adj_open", "per", "name")


@dataclass(frozen=True)
class Layout:
    title: str
    marks: tuple[str, ...]
    """The columns that it is known by."""
    basis: str | None
    _: KW_ONLY
    dividends_until: date = date.max


YFINANCE = Layout("yfinance", ("stock_splits",), "total")
_STOOQ = Layout("Stooq", ("zamkniecie",), "total")
PLAIN = Layout("a plain table", (), None)

_LAYOUTS = (
    # WIKI stopped recording dividends months before it stopped recording prices.
    Layout(
        "Quandl WIKI",
        ("ex_dividend", "split_ratio"),
        "raw",
        dividends_until=date(2017, 10, 31),
    ),
    Layout("Quandl EOD", ("dividend", "split", "adj_open"), "raw"),
    Layout("Tiingo", ("div_cash", "split_factor"), "raw"),
    Layout("Alpha Vantage", ("dividend_amount", "split_coefficient"), "raw"),
    Layout("Sharadar", ("closeunadj",), "split"),
    Layout("Nasdaq.com", ("close_last",), "split"),
    Layout("Yahoo", ("close", "adj_close"), "split"),
    Layout("Stooq bulk", ("ticker", "per"), "total"),
    YFINANCE,
    _STOOQ,
)


YAHOO_BEFORE_2017 = Layout("Yahoo before 2017", ("date", "open", "high", "low", "close", "volume", "adj_close"), "raw")
"""Its columns are in this order, and its newest day is first."""


def layout_of(columns: Collection[str], file_name: str) -> Layout:
    # Stooq's English header is that of any plain table, so only its name tells.
    otherwise = _STOOQ if STOOQ_NAME.fullmatch(file_name) else PLAIN
    return next((layout for layout in _LAYOUTS if all(mark in columns for mark in layout.marks)), otherwise)
