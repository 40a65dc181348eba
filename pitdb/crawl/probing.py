"""Measures endpoints on a few tickers. Nothing that it fetches is archived."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby, islice
from statistics import fmean
from typing import NamedTuple

import msgspec
import zstandard

from pitdb.crawl.client import Refused
from pitdb.crawl.crawler import Crawler
from pitdb.crawl.histories import Extent, extent_of, other_windows
from pitdb.crawl.lane import Lane
from pitdb.crawl.pace import Halted
from pitdb.crawl.report import Undone
from pitdb.crawl.request import Request, State, state_after
from pitdb.progress import progress
from pitdb.store.archive import COMPRESSION_LEVEL
from pitdb.store.home import Home

SAMPLED_SYMBOLS = 5
_PROBES_KEY = "crawl/probes.json"
_SMALLEST_LIKELY_CAP_ROWS = 50


class Probe(msgspec.Struct, frozen=True):
    source: str
    endpoint: str
    replies: int
    seconds: float
    bytes: float
    bytes_sent: float
    bytes_stored: float
    """Like the three before it, the mean of a reply."""
    most_rows: int
    cap: int | None
    reaches_back_to: date | None


class _Sample(NamedTuple):
    request: Request
    seconds: float
    sizes: tuple[int, int, int]
    extent: Extent


def probe(crawler: Crawler, symbols: Sequence[str]) -> Iterator[Probe | Undone]:
    ciks = crawler.known().ciks_of(symbols)
    scope = replace(crawler.scope(), whole_market=False, symbols=tuple(symbols), watchlist=tuple(symbols), ciks=ciks)
    for lane in crawler.lanes:
        ranked = sorted(lane.wanted(scope), key=lambda request: (request.crawl.priority, request.endpoint.name))
        for endpoint, requests in groupby(ranked, lambda request: request.endpoint):
            progress.info("Probing %s %s", lane.name, endpoint.name)
            try:
                yield _measure(lane, islice(requests, SAMPLED_SYMBOLS))
            except Refused as refused:
                yield Undone(lane.name, (endpoint.name,), state_after(refused.cause), str(refused))
            except Halted as halted:
                lane.fetcher.halt(halted)
                state = State.FAILED if halted.failed else State.CUT_SHORT
                yield Undone(lane.name, (endpoint.name,), state, str(lane.fetcher.halted))
            except Exception:  # Bytes from outside can trip a parser in any way.
                yield Undone(lane.name, (endpoint.name,), State.FAILED, "a reply is not in the expected layout")


def saved_probes(home: Home) -> dict[tuple[str, str], Probe]:
    written = home.storage.read(_PROBES_KEY) if home.storage.exists(_PROBES_KEY) else b"[]"
    return {(saved.source, saved.endpoint): saved for saved in msgspec.json.decode(written, type=list[Probe])}


def save_probes(home: Home, probes: Iterable[Probe]) -> None:
    merged = saved_probes(home) | {(new.source, new.endpoint): new for new in probes}
    home.storage.put(_PROBES_KEY, msgspec.json.encode(list(merged.values())))


def _measure(lane: Lane, requests: Iterable[Request]) -> Probe:
    samples, refusals = [], []
    for request in requests:
        try:
            samples.append(_sample(lane, request))
        except Refused as refused:
            refusals.append(refused)
    if not samples:
        raise refusals[0]
    longest = max(samples, key=lambda sample: sample.extent.rows)
    older = list(_older_windows(lane, longest))
    days = [sample.extent.first for sample in (*samples, *older) if sample.extent.first]
    size, sent, stored = map(fmean, zip(*(sample.sizes for sample in samples), strict=True))
    return Probe(
        lane.name,
        longest.request.endpoint.name,
        len(samples),
        fmean(sample.seconds for sample in samples),
        size,
        sent,
        stored,
        longest.extent.rows,
        longest.extent.rows if older or _looks_capped(longest, samples) else None,
        min(days, default=None),
    )


def _sample(lane: Lane, request: Request) -> _Sample:
    started = time.monotonic()
    request, (capture, sent), _ = lane.fetcher.fetch_what_the_plan_gives(request, request.free)
    seconds = time.monotonic() - started
    with capture.file:
        sizes = (capture.size, sent, len(zstandard.compress(capture.body, COMPRESSION_LEVEL)))
        return _Sample(request, seconds, sizes, extent_of(request.endpoint, capture))


def _older_windows(lane: Lane, newer: _Sample) -> Iterator[_Sample]:
    """The replies with older rows that come only when asked for by date. They prove a silent cap."""
    while request := next(other_windows(newer.request, newer.extent), None):
        try:
            older = _sample(lane, request)
        except Refused:
            return
        if not (older.extent.first and newer.extent.first and older.extent.first < newer.extent.first):
            return
        yield (newer := older)


def _looks_capped(longest: _Sample, samples: Sequence[_Sample]) -> bool:
    """Whether the longest reply has the declared cap's rows, or the same round number as another company's."""
    rows = longest.extent.rows
    is_shared = sum(sample.extent.rows == rows for sample in samples) > 1
    return rows == longest.request.crawl.row_cap or (is_shared and rows % _SMALLEST_LIKELY_CAP_ROWS == 0 and rows > 0)
