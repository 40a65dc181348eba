"""What the next crawl would ask for, in its order, and what that costs. Nothing is fetched."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from string import ascii_uppercase
from typing import Any

import polars as pl

from pitdb.crawl.crawler import Crawler
from pitdb.crawl.known_sizes import size_of
from pitdb.crawl.lane import Lane
from pitdb.crawl.pace import SHARE_OF_RATE_LIMIT
from pitdb.crawl.probing import Probe, saved_probes
from pitdb.crawl.report import Undone, left_out, left_undone, not_asked, not_landed, not_planned
from pitdb.crawl.request import REOPENED, Request, State, crawl_of
from pitdb.crawl.scoping import TICKER_FILE
from pitdb.progress import some_of
from pitdb.sources.crawling import Scope

_USUAL_REPLY_SECONDS = 0.3  # For a reply that no probe has timed.
_BYTES_A_SECOND = 5e6
_TICKERS_SINCE_2016 = 20_000
_SCHEMA = {
    "priority": pl.Int64,
    "source": pl.String,
    "endpoint": pl.String,
    "requests": pl.Int64,
    "seconds": pl.Float64,
    "done_on_day": pl.Int64,
    "megabytes": pl.Float64,
    "disk_megabytes": pl.Float64,
    "about": pl.String,
}


@dataclass(frozen=True)
class CrawlPlan:
    rows: pl.DataFrame
    undone: list[Undone]


def plan(crawler: Crawler) -> CrawlPlan:
    """The due requests by endpoint, with their pages, time and size. Sizes are a probe's, else those known."""
    scope, probes = _with_stand_ins(crawler), saved_probes(crawler.home)
    lines = [line for lane in crawler.lanes for line in _lines(crawler, lane, scope, probes)]
    rows = pl.DataFrame(lines, schema=_SCHEMA, orient="row").sort("priority", "source", "endpoint")
    names = {lane.name for lane in crawler.lanes}
    undone = [
        line
        for lane in crawler.lanes
        for line in (*not_asked(lane.access), *left_out(lane, scope.today), *not_planned(lane))
    ]
    undone += (line for line in left_undone(crawler.home) if line.source in names and _lasts(line))
    undone += (line for lane in crawler.lanes for line in not_landed(lane, crawler.queue) if line.reason in REOPENED)
    return CrawlPlan(rows, [*undone, *_past_the_quota(rows)])


def _with_stand_ins(crawler: Crawler) -> Scope:
    """The scope, with invented CIKs and symbols for as long as the ticker file has not given the real ones."""
    scope = crawler.scope()
    if crawler.queue.checksum_of(Request.of(TICKER_FILE, {})) or TICKER_FILE not in crawler.enabled:
        return scope
    lacking = _TICKERS_SINCE_2016 - len(scope.symbols) if scope.whole_market else 0
    symbols = map("".join, islice(product(ascii_uppercase, repeat=5), max(lacking, 0)))
    ciks = scope.ciks or tuple(range(1, len(scope.watchlist) + 1))
    return replace(scope, ciks=ciks, symbols=(*scope.symbols, *symbols))


def _lines(
    crawler: Crawler, lane: Lane, scope: Scope, probes: dict[tuple[str, str], Probe]
) -> Iterator[tuple[object, ...]]:
    due, so_far = defaultdict(list), 0
    for request in crawler.due(lane.wanted(scope)):
        due[request.endpoint].append(request)
    per_minute, per_day = lane.access.per_minute, lane.access.per_day
    spacing = 60 / SHARE_OF_RATE_LIMIT / per_minute if per_minute else 0
    for endpoint in sorted(due, key=lambda endpoint: (crawl_of(endpoint).priority, endpoint.name)):
        probe, is_first = probes.get((lane.name, endpoint.name)), not crawler.queue.answered_at(endpoint)
        sizes = (size_of(request, scope.today, is_first=is_first) for request in due[endpoint])
        totals: list[Any] = [sum(each) for each in zip(*sizes, strict=True)]
        requests, size, stored = totals
        if probe and requests == len(due[endpoint]):
            size, stored = requests * probe.bytes, requests * probe.bytes_stored
        spaced = max(0, min(requests, so_far + requests - lane.access.provider.burst + 1)) * spacing
        waited = requests * (probe.seconds if probe else _USUAL_REPLY_SECONDS) / lane.workers
        so_far += requests
        yield (
            crawl_of(endpoint).priority,
            lane.name,
            endpoint.name,
            requests,
            round(max(spaced, waited, stored / _BYTES_A_SECOND), 1),
            math.ceil(so_far / per_day) if per_day else 1,
            round(size / 1e6, 2),
            round(stored / 1e6, 2),
            _about(due[endpoint], scope),
        )


def _about(requests: list[Request], scope: Scope) -> str:
    """The watchlist's symbols that the requests are for, or that they go beyond it."""
    asked = [request.params for request in requests]
    named = {
        symbol
        for params in asked
        for name in ("symbol", "symbols", "ticker")
        for symbol in params.get(name, "").split(",")
    } - {""}
    ciks = {int(params["cik"]) for params in asked if "cik" in params}
    if not (named or ciks):
        return ""
    is_watched = len(named) <= len(scope.watchlist) and ciks <= set(scope.ciks)
    return some_of(sorted(named) or scope.watchlist, most=3) if is_watched or not scope.whole_market else "the market"


def _lasts(undone: Undone) -> bool:
    """Whether what the last crawl met is likely to hold for the next."""
    return undone.requests is not None and undone.reason not in (State.ABSENT, *REOPENED)


def _past_the_quota(rows: pl.DataFrame) -> Iterator[Undone]:
    late = rows.filter(pl.col("done_on_day") > 1).group_by("source", maintain_order=True)
    for source, names, days in late.agg("endpoint", pl.max("done_on_day")).iter_rows():
        yield Undone(source, tuple(names), State.CUT_SHORT, f"the daily quota spreads it over {days:,} days")
