"""Earnings, economic events and news, each asked for by the week."""

from collections.abc import Iterable

import polars as pl

from pitdb.datasets.earnings import VENDOR_REPORTS
from pitdb.datasets.economy import ECONOMIC_EVENTS
from pitdb.datasets.text import ARTICLES
from pitdb.sources.calendars import economic_crawl, economic_events, halves, weeks_around
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl, Params, Scope, each_symbol_with
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.finnhub.provider import API, FINNHUB, current_symbol_endpoint
from pitdb.sources.records import from_unix, has_fields, read_records

# No cap is documented. These lie below the sizes at which replies were seen to be cut: 246 and 1,297 rows.
_NEWS_CAP = 200
_CALENDAR_CAP = 1000
_TIMINGS = {"bmo": "before_open", "dmh": "during", "amc": "after_close"}
_REPORTS = {
    "symbol": "symbol",
    "report_date": "date",
    "timing": "hour",
    "eps_actual": "epsActual",
    "eps_estimate": "epsEstimate",
    "revenue_actual": "revenueActual",
    "revenue_estimate": "revenueEstimate",
}
_ARTICLES = {
    "symbol": "related",
    "time": "datetime",
    "url": "url",
    "publisher": "source",
    "title": "headline",
    "summary": "summary",
}


def _reports_due(scope: Scope) -> Iterable[Params]:
    weeks = list(weeks_around(scope, back=3, ahead=4))  # The free plan reaches one month back.
    span = {"from": weeks[0]["from"], "to": weeks[-1]["to"]}
    return weeks if scope.whole_market else each_symbol_with(**span)(scope)


@current_symbol_endpoint(
    f"{API}calendar/earnings",
    yields=(VENDOR_REPORTS,),
    recognises=has_fields("earningsCalendar"),
    crawl=Crawl(
        _reports_due, refresh=DAILY, priority=40, follow=halves("earnings_calendar", _CALENDAR_CAP, "earningsCalendar")
    ),
)
def earnings_calendar(capture: Capture) -> Parsed:
    timing = pl.col("timing").replace_strict(_TIMINGS, default=None, return_dtype=pl.String)
    yield VENDOR_REPORTS, read_records(capture, _REPORTS, under="earningsCalendar").with_columns(timing)


@endpoint(
    FINNHUB,
    f"{API}calendar/economic",
    yields=(ECONOMIC_EVENTS,),
    recognises=has_fields("economicCalendar"),
    crawl=economic_crawl(_CALENDAR_CAP, "economicCalendar"),
)
def economic_calendar(capture: Capture) -> Parsed:
    yield ECONOMIC_EVENTS, economic_events(capture, {"time": "time", "previous": "prev"}, under="economicCalendar")


def _recent_news(scope: Scope) -> Iterable[Params]:
    return ({"symbol": symbol, **week} for symbol in scope.watchlist for week in weeks_around(scope, back=1, ahead=0))


@current_symbol_endpoint(
    f"{API}company-news?symbol={{symbol}}",
    yields=(ARTICLES,),
    recognises=has_fields("datetime", "headline", "related"),
    crawl=Crawl(_recent_news, refresh=DAILY, priority=80, follow=halves("news", _NEWS_CAP)),
)
def news(capture: Capture) -> Parsed:
    yield ARTICLES, read_records(capture, _ARTICLES).with_columns(published_at=from_unix(pl.col("time")))
