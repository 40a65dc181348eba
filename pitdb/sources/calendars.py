"""Replies that cover a range of days, which providers cut without a word when they grow long."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from functools import partial

import msgspec
import polars as pl

from pitdb.clock.instants import day_of
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl, Follow, Params, Scope
from pitdb.sources.records import read_records, wall_time


def weeks_around(scope: Scope, back: int, ahead: int) -> Iterator[Params]:
    """A request a week, Monday to Sunday, so that it is the same every day and its refresh interval holds."""
    monday = scope.today - timedelta(days=scope.today.weekday())
    for first in (monday + timedelta(weeks=week) for week in range(-back, ahead + 1)):
        yield {"from": str(first), "to": str(first + timedelta(days=6))}


def halves(endpoint: str, cap: int, under: str | None = None) -> Follow:
    """Follows a reply of `cap` rows or more with each half of its range, down to single days."""

    def follow(capture: Capture) -> Iterator[tuple[str, Params]]:
        reply = msgspec.json.decode(capture.body)
        first, last = (date.fromisoformat(capture.params[end]) for end in ("from", "to"))
        if first < last and len((reply[under] if under else reply) or ()) >= cap:
            middle = first + (last - first) // 2
            yield endpoint, {**capture.params, "to": str(middle)}
            yield endpoint, {**capture.params, "from": str(middle + timedelta(days=1))}

    return follow


def economic_crawl(cap: int, under: str | None = None) -> Crawl:
    """How a vendor's `economic_calendar` is fetched: last week, this one and the next."""
    weeks = partial(weeks_around, back=1, ahead=1)
    return Crawl(weeks, refresh=DAILY, priority=80, paid=True, follow=halves("economic_calendar", cap, under))


def economic_events(capture: Capture, fields: Mapping[str, str], under: str | None = None) -> pl.DataFrame:
    """The calendar's rows. `fields` names the `time`, which is UTC, and `previous`. Vendors agree on the rest."""
    agreed = {name: name for name in ("country", "event", "actual", "estimate", "unit")}
    at = wall_time(pl.col("time")).dt.replace_time_zone("UTC")
    return read_records(capture, {**agreed, **fields}, under).with_columns(scheduled_at=at, date=day_of(at))
