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

_OVERLAP = timedelta(days=7)  # Vendors correct their last few days.
_RECENT = timedelta(days=90)


class Extent(NamedTuple):
    rows: int
    first: date | None
    last: date | None


def extent_of(endpoint: Endpoint, capture: Capture) -> Extent:
    """Of the rows of the first dataset in a reply."""
    parsed = list(endpoint.parse(capture))
    if not parsed:
        return Extent(0, None, None)
    dataset = parsed[0][0]
    rows = pl.concat([frame for each, frame in parsed if each is dataset], how="diagonal_relaxed")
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
        return request.with_query({crawl.window[0]: str(as_day(complete_at) - _OVERLAP)})
    return request.with_query(crawl.recent) if crawl.recent and now - complete_at < _RECENT else request


def other_windows(request: Request, got: Extent) -> Iterator[Request]:
    """The declared cap is not trusted: any reply that starts late may have been cut, until one brings nothing older.

    Windows share a day, so that none is lost to a cut in the middle of it.
    """
    if not (request.crawl.window and got.first and got.last):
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
