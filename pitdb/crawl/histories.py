"""Daily histories: asking only for what is new, walking back past a cap, and filling the seams."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

import polars as pl

from pitdb.clock.calendar import trading_day_on_or_after, trading_day_on_or_before
from pitdb.clock.instants import as_day
from pitdb.crawl.request import Request
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Endpoint

_REFETCHED_SPAN = timedelta(days=7)  # Vendors correct their last few days.
_RECENT_REPLY_SPAN = timedelta(days=90)


class Extent(NamedTuple):
    rows: int
    first: date | None
    last: date | None


def extent_of(endpoint: Endpoint, capture: Capture) -> Extent:
    """How many rows a reply's first dataset has, and their first and last day."""
    parsed = list(endpoint.parse(capture))
    if not parsed:
        return Extent(0, None, None)
    dataset = parsed[0][0]
    rows = pl.concat([frame for yielded, frame in parsed if yielded is dataset], how="diagonal_relaxed")
    if dataset.dated_by is None or dataset.dated_by not in rows.columns:
        return Extent(rows.height, None, None)
    day = pl.col(dataset.dated_by).cast(pl.String).str.head(10).str.to_date("%Y-%m-%d", strict=False)
    return Extent(rows.height, *rows.select(first=day.min(), last=day.max()).row(0))


def narrowed(request: Request, complete_at: datetime | None, now: datetime) -> Request:
    """The request for only what may have changed since its last complete reply."""
    crawl = request.crawl
    if complete_at is None or request.trail:
        return request
    if crawl.window:
        return request.with_query({crawl.window[0]: str(as_day(complete_at) - _REFETCHED_SPAN)})
    return request.with_query(crawl.recent) if crawl.recent and now - complete_at < _RECENT_REPLY_SPAN else request


def other_windows(request: Request, got: Extent) -> Iterator[Request]:
    """Requests for the days before a reply that starts late, and after one that ends short of its window.

    The declared cap is not trusted. Windows share a day, so that none is lost to a cut in the middle of it.
    """
    if not (request.crawl.window and request.crawl.row_cap and got.first and got.last):
        return
    start_name, end_name = request.crawl.window
    start, end = (_day_in(request, name) for name in request.crawl.window)
    if (start is None or got.first > _session(trading_day_on_or_after(pl.lit(start)), start)) and got.first != end:
        yield request.with_query({end_name: str(got.first)})
    has_seam = request.trail and end and got.last < _session(trading_day_on_or_before(pl.lit(end)), end)
    if has_seam and got.last != start:
        yield request.with_query({start_name: str(got.last)})


def _day_in(request: Request, name: str) -> date | None:
    return date.fromisoformat(written) if (written := request.params.get(name)) else None


def _session(day: pl.Expr, outside_the_calendar: date) -> date:
    return pl.select(day).item() or outside_the_calendar
