"""Splits and dividends, each as a list of all that Alpha Vantage knows."""

from pitdb.datasets.prices import ACTIONS, COVERED_DAYS
from pitdb.sources.alphavantage.provider import QUERY, current_symbol_endpoint
from pitdb.sources.alphavantage.replies import has_field, read_rows
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import WEEKLY, Crawl, each_symbol
from pitdb.sources.endpoint import Parsed
from pitdb.sources.price_history import Kind, action_list

# The vendor's lists, like its prices, reach back no further: IBM's omit its split of 1997.
_FIRST_DAY = "1999-11-01"


@current_symbol_endpoint(
    f"{QUERY}SPLITS&symbol={{symbol}}",
    yields=(ACTIONS, COVERED_DAYS),
    recognises=has_field("split_factor"),
    crawl=Crawl(each_symbol, refresh=WEEKLY, priority=31),
)
def splits(capture: Capture) -> Parsed:
    return _actions(capture, "split", ex_date="effective_date", value="split_factor")


@current_symbol_endpoint(
    f"{QUERY}DIVIDENDS&symbol={{symbol}}",
    yields=(ACTIONS, COVERED_DAYS),
    recognises=has_field("ex_dividend_date"),
    crawl=Crawl(each_symbol, refresh=WEEKLY, priority=32),
)
def dividends(capture: Capture) -> Parsed:
    return _actions(capture, "dividend", ex_date="ex_dividend_date", value="amount")


def _actions(capture: Capture, kind: Kind, *, ex_date: str, value: str) -> Parsed:
    rows = read_rows(capture, (ex_date, value))
    return action_list(capture, rows.rename({ex_date: "ex_date", value: "value"}), kind, since=_FIRST_DAY)
