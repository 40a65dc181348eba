"""Turns one claimed request into its result: a body in the archive, or the reason why not."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from itertools import chain

import polars as pl

from pitdb.clock.instants import as_day
from pitdb.crawl.client import Refused, Reply
from pitdb.crawl.fetcher import Fetcher
from pitdb.crawl.histories import extent_of, narrowed, other_windows
from pitdb.crawl.moved_files import MovedFiles
from pitdb.crawl.queue import Claim, Result
from pitdb.crawl.request import Request, State, state_after
from pitdb.crawl.scoping import TICKER_FILE, ciks_in
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.prices import COVERED_DAYS
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Endpoint
from pitdb.sources.registry import endpoint_named
from pitdb.store.archive import Archive, Entry
from pitdb.store.storage import checksum

_LONGEST_TRAIL_REPLIES = 20
_SHORTEST_ROW_BYTES = 10


class Lander:
    def __init__(self, fetcher: Fetcher, archive: Archive, clock: Callable[[], datetime], run_id: str) -> None:
        self._fetcher, self._archive, self._clock, self._run_id = fetcher, archive, clock, run_id
        self._moved = MovedFiles(fetcher)

    def land(self, claim: Claim) -> Result:
        wanted = narrowed(claim.request, claim.complete_at, self._clock())
        free = claim.request.free and narrowed(claim.request.free, claim.landed_at, self._clock())
        try:
            request, (capture, _), shortfall = self._fetch(wanted, free)
        except Refused as refused:
            state = state_after(refused.cause)
            if state is State.ABSENT and not wanted.crawl.may_be_absent(wanted.params, as_day(self._clock())):
                return Result(State.FAILED, f"it should exist, but {refused}", is_missing=True)
            return Result(state, str(refused))
        with capture.file:
            sha256 = checksum(capture.file)
            if sha256 in request.trail:
                return Result(State.CUT_SHORT, "the provider repeated a page")
            try:
                result = _read(request, capture, shortfall)
            except UnreadableFile as error:
                return Result(State.FAILED, str(error))
            except Exception:  # Bytes from outside can trip a parser in any way.
                return Result(State.FAILED, "the reply is not in the expected layout")
            if result.state in (State.FAILED, State.ABSENT):
                return result
            trail = (*request.trail[-_LONGEST_TRAIL_REPLIES:], sha256)
            follows = [replace(follow, trail=trail) for follow in result.follows]
            entry = self._keep(request, capture) if _is_news(claim, capture, sha256) else None
            return replace(result, sha256=sha256, entry=entry, follows=follows)

    def _fetch(self, wanted: Request, free: Request | None) -> tuple[Request, Reply, str]:
        """The reply from the first place that has the file."""
        for request in chain([wanted], self._moved.other_places(wanted)):
            try:
                return self._fetcher.fetch_what_the_plan_gives(request, free)
            except Refused as refused:
                if state_after(refused.cause) is not State.ABSENT:
                    raise
                absent = refused
        raise absent

    def _keep(self, request: Request, capture: Capture) -> Entry:
        stored = self._archive.store(capture.file)
        return Entry(
            source=request.endpoint.provider.name,
            endpoint=request.endpoint.name,
            url=request.url,
            params=request.params,
            sha256=stored.sha256,
            size=stored.size,
            captured_at=capture.captured_at,
            ingested_at=capture.captured_at,
            run_id=self._run_id,
        )


def _read(request: Request, capture: Capture, shortfall: str) -> Result:
    """A reply's state, and the requests that follow from it. It is parsed only as far as that takes."""
    endpoint, crawl = request.endpoint, request.crawl
    if crawl.is_quote and not _has_positive_price(endpoint, capture):
        return Result(State.ABSENT, "the quote has no positive price")
    if endpoint is TICKER_FILE:
        ciks_in(capture)  # Every plan starts from it, so a damaged one must not land.
    if endpoint.divisible and not capture.zip.filelist:  # It is fetched once, so one that is cut short must not land.
        return Result(State.FAILED, "the zip is empty")
    if crawl.all_or_none and not sum(rows.height for _, rows in endpoint.parse(capture)):
        return Result(State.FAILED, "the reply has no rows")
    named = crawl.follow(capture) if crawl.follow else ()
    follows = [Request.of(endpoint_named(endpoint.provider.name, name), params) for name, params in named]
    if crawl.window and crawl.row_cap and not shortfall:
        follows += other_windows(request, extent_of(endpoint, capture))
    elif crawl.row_cap and not crawl.follow and _has_rows(crawl.row_cap, endpoint, capture):
        shortfall = f"the provider gives at most {crawl.row_cap:,} rows"
    return Result(State.CUT_SHORT if shortfall else State.LANDED, shortfall, follows=follows)


def _has_rows(count: int, endpoint: Endpoint, capture: Capture) -> bool:
    """Whether the reply has that many rows. Most are too short to need parsing, which costs as much as a fetch."""
    return capture.size >= count * _SHORTEST_ROW_BYTES and extent_of(endpoint, capture).rows >= count


def _has_positive_price(endpoint: Endpoint, capture: Capture) -> bool:
    closes = [close for _, rows in endpoint.parse(capture) for close in rows.get_column("close").cast(pl.Float64)]
    return bool(closes) and all(close is not None and close > 0 for close in closes)


def _is_news(claim: Claim, capture: Capture, sha256: str) -> bool:
    """The same bytes on a later day are news only where the day is the evidence: still listed, still no split."""
    if sha256 != claim.sha256 or claim.landed_at is None:
        return True
    yields = claim.request.endpoint.yields
    is_snapshot = COVERED_DAYS in yields or yields == (SYMBOL_EVIDENCE,)
    return is_snapshot and capture.day != as_day(claim.landed_at)
