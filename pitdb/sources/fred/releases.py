"""The days on which figures came out, and what series and releases are called."""

from collections.abc import Iterator
from datetime import time

import msgspec
import polars as pl

from pitdb.clock.instants import at_time
from pitdb.datasets.economy import ECONOMIC_DESCRIPTIONS, ECONOMIC_EVENTS
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, MONTHLY, WEEKLY, Crawl, Params, once
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.fred.provider import API, FRED, next_page
from pitdb.sources.fred.series import MARKET_RATES, RELEASE_TIMES, RELEASES, series_asked
from pitdb.sources.records import has_fields, read_records

_MAX_VINTAGES = 2000
_BEFORE_ANY_VINTAGE = "1776-07-04"
_FUTURE_DATES_TOO = {"include_release_dates_with_no_data": "true"}


class _Vintages(msgspec.Struct):
    vintage_dates: list[str]
    offset: int = 0


def _windows(capture: Capture) -> Iterator[tuple[str, Params]]:
    """Requests for the observations, in windows of vintages. One is fetched again only when a new vintage extends it.

    Each begins on the last vintage of the one before, which tells that day's releases from clipped rows.
    """
    listed = capture.json(_Vintages)
    days = listed.vintage_dates
    for first in range(0, len(days), _MAX_VINTAGES - 1):
        window = days[first : first + _MAX_VINTAGES]
        start = window[0] if first or listed.offset else _BEFORE_ANY_VINTAGE
        yield "observations", {"series_id": series_asked(capture), "realtime_start": start, "realtime_end": window[-1]}
    yield from next_page("vintage_dates")(capture)


@endpoint(
    FRED,
    f"{API}series/vintagedates?series_id={{series_id}}&file_type=json",
    yields=(ECONOMIC_EVENTS,),
    recognises=has_fields("vintage_dates"),
    crawl=Crawl(
        lambda scope: ({"series_id": series} for series in RELEASE_TIMES), refresh=DAILY, priority=46, follow=_windows
    ),
)
def vintage_dates(capture: Capture) -> Parsed:
    days = pl.Series("date", capture.json(_Vintages).vintage_dates, pl.String)
    times = {f"series {series}": at for series, at in RELEASE_TIMES.items()}
    yield ECONOMIC_EVENTS, _scheduled(days.to_frame(), pl.lit(f"series {series_asked(capture)}"), times)


@endpoint(
    FRED,
    f"{API}release/dates?release_id={{release_id}}&file_type=json",
    f"{API}releases/dates?file_type=json",
    yields=(ECONOMIC_EVENTS,),
    recognises=has_fields("release_dates"),
    crawl=Crawl(
        lambda scope: ({"release_id": str(number), **_FUTURE_DATES_TOO} for number in RELEASES),
        refresh=WEEKLY,
        priority=70,
        follow=next_page("release_dates"),
    ),
)
def release_dates(capture: Capture) -> Parsed:
    rows = read_records(capture, {"id": "release_id", "date": "date"}, under="release_dates")
    times = {f"release {number}": release.time for number, release in RELEASES.items()}
    yield ECONOMIC_EVENTS, _scheduled(rows, "release " + pl.col("id"), times)


def _scheduled(rows: pl.DataFrame, event: pl.Expr, times: dict[str, time]) -> pl.DataFrame:
    day = pl.col("date").str.to_date("%Y-%m-%d", strict=False)
    at = pl.col("event").replace_strict(times, default=None, return_dtype=pl.Time)
    return rows.with_columns(event=event).with_columns(scheduled_at=at_time(day, at))


@endpoint(
    FRED,
    f"{API}releases?file_type=json",
    f"{API}series/release?series_id={{series_id}}&file_type=json",
    yields=(ECONOMIC_DESCRIPTIONS,),
    recognises=has_fields("realtime_start", "releases"),
    crawl=Crawl(once, refresh=MONTHLY, priority=80, follow=next_page("releases")),
)
def releases(capture: Capture) -> Parsed:
    rows = read_records(capture, {"id": "id", "title": "name"}, under="releases")
    yield ECONOMIC_DESCRIPTIONS, rows.with_columns(kind=pl.lit("release"))


@endpoint(
    FRED,
    f"{API}series?series_id={{series_id}}&file_type=json",
    yields=(ECONOMIC_DESCRIPTIONS,),
    recognises=has_fields("seriess"),
    crawl=Crawl(
        lambda scope: ({"series_id": name} for name in (*RELEASE_TIMES, *MARKET_RATES)), refresh=MONTHLY, priority=80
    ),
)
def series(capture: Capture) -> Parsed:
    fields = {name: name for name in ("id", "title", "frequency", "units", "seasonal_adjustment")}
    yield ECONOMIC_DESCRIPTIONS, read_records(capture, fields, under="seriess").with_columns(kind=pl.lit("series"))
