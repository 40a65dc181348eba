"""News and the transcripts of earnings calls."""

from collections.abc import Iterator

import polars as pl

from pitdb.clock.instants import from_new_york
from pitdb.datasets.text import ARTICLES, CALLS
from pitdb.sources.calendars import halves, weeks_around
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, WEEKLY, Crawl, Params, each_watched_symbol
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.fmp.provider import FMP, STABLE, current_symbol_endpoint
from pitdb.sources.records import date_part, has_fields, read_records, wall_time

_NEWS_CAP = 250
_ARTICLES = {
    "symbol": "symbol",
    "published": "publishedDate",
    "url": "url",
    "publisher": "publisher",
    "title": "title",
    "summary": "text",
}
_CALLS = {"symbol": "symbol", "fiscal_year": "year", "fiscal_quarter": "period", "date": "date", "text": "content"}


@current_symbol_endpoint(
    f"{STABLE}news/stock?symbols={{symbols}}",
    yields=(ARTICLES,),
    recognises=has_fields("publishedDate", "site", "text"),
    crawl=Crawl(
        lambda scope: (
            {"symbols": symbol, **week, "limit": str(_NEWS_CAP)}
            for symbol in scope.watchlist
            for week in weeks_around(scope, back=1, ahead=0)
        ),
        refresh=DAILY,
        priority=80,
        paid=True,
        follow=halves("news", _NEWS_CAP),
    ),
)
def news(capture: Capture) -> Parsed:
    """The times name no zone. Of New York and UTC, New York is the later reading."""
    rows = read_records(capture, _ARTICLES)
    yield ARTICLES, rows.with_columns(published_at=from_new_york(wall_time(pl.col("published"))))


def _each_call(capture: Capture) -> Iterator[tuple[str, Params]]:
    for call in read_records(capture, {"year": "fiscalYear", "quarter": "quarter"}).drop_nulls().to_dicts():
        yield "transcript", {"symbol": capture.symbol(), **call}


@endpoint(
    FMP,
    f"{STABLE}earning-call-transcript-dates?symbol={{symbol}}",
    yields=(),
    recognises=has_fields("quarter", "fiscalYear", "date", without="symbol"),
    crawl=Crawl(each_watched_symbol, refresh=WEEKLY, priority=85, paid=True, follow=_each_call),
)
def transcript_dates(capture: Capture) -> Parsed:
    """Only tells the crawler which transcripts there are."""
    return ()


@current_symbol_endpoint(
    f"{STABLE}earning-call-transcript?symbol={{symbol}}&year={{year}}&quarter={{quarter}}",
    yields=(CALLS,),
    recognises=has_fields("period", "year", "content"),
    crawl=Crawl(None, refresh=None, priority=95, paid=True),
)
def transcript(capture: Capture) -> Parsed:
    rows = read_records(capture, _CALLS)
    yield CALLS, rows.with_columns(pl.col("fiscal_quarter").str.strip_prefix("Q"), date_part(pl.col("date")))
