"""Splits and dividends, by stock and by day."""

from functools import partial

import polars as pl

from pitdb.datasets.prices import ACTIONS, COVERED_DAYS
from pitdb.sources.calendars import halves, weeks_around
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, WEEKLY, Crawl, each_symbol_with
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.fmp.prices import history_records
from pitdb.sources.fmp.provider import CALENDAR_CAP, FMP, STABLE, V3, current_symbol_endpoint
from pitdb.sources.price_history import action_list, number
from pitdb.sources.records import has_fields

_ROW_CAP = 1000
_LAST_FIVE = {"limit": "5"}
_WHOLE_LISTS = each_symbol_with(limit=str(_ROW_CAP))


def _calendar(name: str) -> Crawl:
    """A spare crawl: a calendar mixes all the world's markets, and the lists by stock say the same."""
    weeks = partial(weeks_around, back=1, ahead=1)
    return Crawl(weeks, refresh=DAILY, priority=33, follow=halves(name, CALENDAR_CAP), is_spare=True)


@current_symbol_endpoint(
    f"{STABLE}splits?symbol={{symbol}}",
    f"{V3}historical-price-full/stock_split/{{symbol}}",
    yields=(ACTIONS, COVERED_DAYS),
    recognises=has_fields("numerator", "denominator", without="chart"),
    crawl=Crawl(_WHOLE_LISTS, refresh=WEEKLY, priority=31, row_cap=_ROW_CAP, fallback=_LAST_FIVE),
)
def splits(capture: Capture) -> Parsed:
    rows = _splits(capture)
    is_cut_short = rows.height >= int(capture.params.get("limit", _ROW_CAP))
    return action_list(capture, rows, "split", since=rows["ex_date"].min() if is_cut_short else None)


@current_symbol_endpoint(
    f"{STABLE}dividends?symbol={{symbol}}",
    f"{V3}historical-price-full/stock_dividend/{{symbol}}",
    yields=(ACTIONS, COVERED_DAYS),
    recognises=has_fields("adjDividend", "dividend"),
    crawl=Crawl(_WHOLE_LISTS, refresh=WEEKLY, priority=32, row_cap=_ROW_CAP, fallback=_LAST_FIVE),
)
def dividends(capture: Capture) -> Parsed:
    """A list may be cut short without saying so. It vouches for no day before its oldest row."""
    rows = _dividends(capture)
    return action_list(capture, rows, "dividend", since=rows["ex_date"].min())


@endpoint(
    FMP, f"{STABLE}splits-calendar", f"{V3}stock_split_calendar", yields=(ACTIONS,), crawl=_calendar("splits_calendar")
)
def splits_calendar(capture: Capture) -> Parsed:
    yield ACTIONS, _splits(capture).with_columns(kind=pl.lit("split"))


@endpoint(
    FMP,
    f"{STABLE}dividends-calendar",
    f"{V3}stock_dividend_calendar",
    yields=(ACTIONS,),
    crawl=_calendar("dividends_calendar"),
)
def dividends_calendar(capture: Capture) -> Parsed:
    yield ACTIONS, _dividends(capture).with_columns(kind=pl.lit("dividend"))


def _splits(capture: Capture) -> pl.DataFrame:
    rows = history_records(capture, {"ex_date": "date", "new": "numerator", "old": "denominator"})
    return rows.with_columns(value=number("new") / number("old"))


def _dividends(capture: Capture) -> pl.DataFrame:
    return history_records(capture, {"ex_date": "date", "value": "dividend"})
