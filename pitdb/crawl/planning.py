"""What the next crawl would ask for, in its order, and what that costs. Nothing is fetched."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean

import polars as pl

from pitdb.crawl.crawler import Crawler
from pitdb.crawl.lane import Lane
from pitdb.crawl.pace import SHARE_OF_RATE_LIMIT
from pitdb.crawl.probing import Probe, saved_probes
from pitdb.crawl.report import Undone, left_undone, not_asked, not_landed, not_planned
from pitdb.crawl.request import REOPENED, State, crawl_of
from pitdb.sources.crawling import Scope
from pitdb.store.archive import Archive

_USUAL_REPLY_SECONDS = 0.3  # For a reply that no probe has timed.
_SCHEMA = {
    "priority": pl.Int64,
    "source": pl.String,
    "endpoint": pl.String,
    "requests": pl.Int64,
    "seconds": pl.Float64,
    "done_on_day": pl.Int64,
    "megabytes": pl.Float64,
    "disk_megabytes": pl.Float64,
}


@dataclass(frozen=True)
class CrawlPlan:
    rows: pl.DataFrame
    undone: list[Undone]


def plan(crawler: Crawler) -> CrawlPlan:
    """The due requests by endpoint, with time and size. Sizes are a probe's, else the archive's, else null."""
    scope, probes, sizes = crawler.scope(), saved_probes(crawler.home), defaultdict(list)
    for entry in Archive(crawler.home.storage).all_entries():
        sizes[entry.source, entry.endpoint].append(entry.size)
    usual = {key: fmean(its_sizes) for key, its_sizes in sizes.items()}
    lines = [line for lane in crawler.lanes for line in _lines(crawler, lane, scope, probes, usual)]
    rows = pl.DataFrame(lines, schema=_SCHEMA, orient="row").sort("priority", "source", "endpoint")
    names = {lane.name for lane in crawler.lanes}
    undone = [line for lane in crawler.lanes for line in (*not_asked(lane.access), *not_planned(lane))]
    undone += (line for line in left_undone(crawler.home) if line.source in names and _lasts(line))
    undone += (line for lane in crawler.lanes for line in not_landed(lane, crawler.queue) if line.reason in REOPENED)
    return CrawlPlan(rows, [*undone, *_past_the_quota(rows)])


def _lines(
    crawler: Crawler,
    lane: Lane,
    scope: Scope,
    probes: dict[tuple[str, str], Probe],
    usual_sizes: dict[tuple[str, str], float],
) -> Iterator[tuple[object, ...]]:
    due, so_far = Counter(request.endpoint for request in crawler.due(lane.wanted(scope))), 0
    per_minute, per_day = lane.access.per_minute, lane.access.per_day
    for endpoint in sorted(due, key=lambda endpoint: (crawl_of(endpoint).priority, endpoint.name)):
        key, requests = (lane.name, endpoint.name), due[endpoint]
        probe, so_far = probes.get(key), so_far + requests
        size = probe.bytes if probe else usual_sizes.get(key)
        spacing = 60 / SHARE_OF_RATE_LIMIT / per_minute if per_minute else 0
        yield (
            crawl_of(endpoint).priority,
            *key,
            requests,
            round(requests * max(spacing, (probe.seconds if probe else _USUAL_REPLY_SECONDS) / lane.workers), 1),
            math.ceil(so_far / per_day) if per_day else 1,
            size and round(requests * size / 1e6, 2),
            probe and round(requests * probe.bytes_stored / 1e6, 2),
        )


def _lasts(undone: Undone) -> bool:
    """Whether what the last crawl met is likely to hold for the next."""
    return undone.requests is not None and undone.reason not in (State.ABSENT, *REOPENED)


def _past_the_quota(rows: pl.DataFrame) -> Iterator[Undone]:
    late = rows.filter(pl.col("done_on_day") > 1).group_by("source", maintain_order=True)
    for source, names, days in late.agg("endpoint", pl.max("done_on_day")).iter_rows():
        yield Undone(source, tuple(names), State.CUT_SHORT, f"the daily quota spreads it over {days:,} days")
