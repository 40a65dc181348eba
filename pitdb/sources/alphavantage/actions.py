"""Splits and dividends, each as a list of all that Alpha Vantage knows."""

import polars as pl

from pitdb.datasets.prices import ACTION_COVERAGE, ACTIONS
from pitdb.sources.alphavantage.provider import ALPHA_VANTAGE, QUERY
from pitdb.sources.alphavantage.replies import has_field, read_rows
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import WEEKLY, Crawl, each_symbol
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.symbols import canonical_symbol

# The vendor's lists, like its prices, reach back no further: IBM's omit its split of 1997.
_RECORDS_BEGIN = "1999-11-01"


@endpoint(
    ALPHA_VANTAGE,
    f"{QUERY}SPLITS&symbol={{symbol}}",
    yields=(ACTIONS, ACTION_COVERAGE),
    recognises=has_field("split_factor"),
    symbols_of="capture_day",
    crawl=Crawl(each_symbol, refresh=WEEKLY, priority=31),
)
def splits(capture: Capture) -> Parsed:
    return _actions(capture, "split", ex_date="effective_date", value="split_factor")


@endpoint(
    ALPHA_VANTAGE,
    f"{QUERY}DIVIDENDS&symbol={{symbol}}",
    yields=(ACTIONS, ACTION_COVERAGE),
    recognises=has_field("ex_dividend_date"),
    symbols_of="capture_day",
    crawl=Crawl(each_symbol, refresh=WEEKLY, priority=32),
)
def dividends(capture: Capture) -> Parsed:
    return _actions(capture, "dividend", ex_date="ex_dividend_date", value="amount")


def _actions(capture: Capture, kind: str, *, ex_date: str, value: str) -> Parsed:
    rows = read_rows(capture, (ex_date, value))
    yield ACTIONS, rows.select("symbol", ex_date=ex_date, kind=pl.lit(kind), value=value)
    symbol = rows["symbol"][0] if rows.height else canonical_symbol(capture.symbol())
    yield (
        ACTION_COVERAGE,
        pl.DataFrame({"symbol": symbol, "kind": kind, "start_date": _RECORDS_BEGIN, "end_date": capture.day}),
    )
