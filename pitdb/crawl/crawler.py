"""A crawl: plans what is due, runs a lane for each provider, and records what lands."""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Self

from pitdb.clock.instants import as_day
from pitdb.contract.table import Table
from pitdb.crawl.access import access_to, accesses
from pitdb.crawl.assignment import endpoints_for_the_market
from pitdb.crawl.database import CrawlStore
from pitdb.crawl.lane import Lane
from pitdb.crawl.pace import Halted
from pitdb.crawl.queue import Queue
from pitdb.crawl.reopening import reopen_from_the_future, reopen_unreadable
from pitdb.crawl.report import Report, left_out, missing_quotes, not_asked, not_landed, not_planned, save_undone
from pitdb.crawl.request import Request, State, crawl_of
from pitdb.crawl.scoping import TICKER_FILE, Known, ciks_in, watchlist_of
from pitdb.engine.workspace import Workspace
from pitdb.progress import progress
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import Scope, crawl_day
from pitdb.sources.endpoint import Endpoint
from pitdb.sources.sec.provider import SEC
from pitdb.store.archive import Archive
from pitdb.store.home import Home

Watcher = Callable[[Mapping[str, tuple[int, int]]], None]
"""Is told, for each provider, how many requests are done and how many there are."""

_ANY_PRIORITY = 1_000_000
_TICK_SECONDS = 1.0
_FILES_PER_RECORDING = 10_000
_SECONDS_PER_RECORDING = 900


def wall_clock() -> datetime:
    return datetime.now(UTC)


class Crawler(ExitStack):
    def __init__(
        self,
        home: Home,
        sources: Collection[str] = (),
        *,
        keys: Mapping[str, str] = os.environ,
        clock: Callable[[], datetime] = wall_clock,
        watch: Watcher = lambda counts: None,
    ) -> None:
        """Crawls the named providers, or all."""
        super().__init__()
        every = accesses(home.settings, keys)
        chosen = [access_to(name, every) for name in dict.fromkeys(sources or every)]
        self.home, self.clock, self._watch = home, clock, watch
        self._archive, self._database = Archive(home.storage), self.enter_context(closing(CrawlStore(home)))
        self.queue = Queue(self._database)
        for_the_market = endpoints_for_the_market(every.values())
        self.lanes = [
            Lane(access, self._database, self.queue, self._archive, clock, for_the_market) for access in chosen
        ]
        self._tables_read: set[Table] = set()
        self._long_gone: set[str] = set()
        self._planned: dict[str, Request] = {}
        self._answers_count_from = datetime.min.replace(tzinfo=UTC)

    def __enter__(self) -> Self:
        for lane in self.lanes:
            self.callback(lane.fetcher.close)
        self.queue.record_landed(self._archive)
        self.queue.adopt(self._archive.all_entries())
        reopen_from_the_future(self._database, self.clock())
        self._reopen_unreadable()
        return self

    @property
    def enabled(self) -> list[Endpoint]:
        return [endpoint for lane in self.lanes for endpoint in lane.access.enabled]

    def known(self) -> Known:
        if (sha256 := self.queue.checksum_of(Request.of(TICKER_FILE, {}))) is None:
            return Known(self.home, {})
        with self._archive.open(sha256) as file:
            return Known(self.home, ciks_in(Capture(file, self.clock())))

    def scope(self) -> Scope:
        known, now = self.known(), self.clock()
        today = as_day(now)
        self._tables_read, self._long_gone = known.tables_read, known.long_gone(today)
        return replace(known.scope(today), answered_on=self._answered_on, is_after_the_close=crawl_day(now) == today)

    def update(self, build: Callable[[Collection[Table]], object], *, again: bool = False) -> None:
        """Fetches in rounds until nothing new is due. Between them `build` renews the tables that plans read."""
        for lane in self.lanes if again else ():
            self._answers_count_from = self.clock()
            self.queue.forget_completeness(lane.name)
        self.fetch_ticker_file(again=again)
        self._plan(again)
        for lane in self.lanes:
            self.queue.take_stock(lane.name, [endpoint.name for endpoint in lane.access.enabled], self._planned)
        while True:
            self._drain()
            self._record_if_whole()
            if not self._has_healthy_lane():
                return
            build(self._tables_read)
            if not self._plan(again):
                return

    def fetch(self, requests: Iterable[Request]) -> None:
        """Fetches the requests that are due, and what their replies call for."""
        self._add(requests, again=False)
        self._drain()

    def fetch_ticker_file(self, *, again: bool = False) -> None:
        """Fetches the SEC's ticker file, which comes before all else because the SEC goes by CIK."""
        if TICKER_FILE in self.enabled:
            self._add([Request.of(TICKER_FILE, {})], again)
            self._drain(crawl_of(TICKER_FILE).priority, [lane for lane in self.lanes if lane.name == SEC.name])

    def fetch_filers(self, ciks: Collection[int]) -> None:
        """Fetches what these companies' new filings have changed, whether or not it is due."""
        scope = replace(self.scope(), ciks=tuple(ciks), whole_market=False)
        self._add((request for request in self.wanted(scope) if int(request.params.get("cik", 0)) in ciks), again=True)
        self._drain()

    def fetch_never_asked(self) -> None:
        """Fetches what newly built tables call for, such as the documents of a new filing."""
        wanted = list(self.wanted(self.scope()))
        asked = self.queue.states_of(wanted)
        self.fetch([request for request in wanted if request.url not in asked])

    def reload(self, requests: Sequence[Request]) -> bool:
        """Fetches an all-or-none endpoint's requests afresh, and says whether the archive took the replies."""
        self._planned |= {request.url: request for request in requests}
        self.queue.add(requests, self.clock())
        self._drain(max(request.crawl.priority for request in requests))
        return self._record_if_whole()

    def wanted(self, scope: Scope) -> Iterator[Request]:
        return (request for lane in self.lanes for request in lane.wanted(scope))

    def due(self, requests: Iterable[Request]) -> list[Request]:
        """The requests that are due. A delisted symbol's history is final, so it is fetched once."""
        due = self.queue.due(requests, self.clock())
        final = [request for request in due if request.symbol in self._long_gone]
        answered = {url for url, state in self.queue.states_of(final).items() if state in (State.LANDED, State.ABSENT)}
        return [request for request in due if request.url not in answered]

    def report(self) -> Report:
        self._reopen_unreadable()
        watchlist = watchlist_of(self.home.settings)
        undone = {
            lane.name: [
                *not_asked(lane.access),
                *left_out(lane, as_day(self.clock())),
                *not_planned(lane),
                *not_landed(lane, self.queue),
                *missing_quotes(lane, self.queue, watchlist),
            ]
            for lane in self.lanes
        }
        save_undone(self._database, undone)
        return Report(
            landed=sum(lane.landed for lane in self.lanes),
            new_files=sum(lane.new_files for lane in self.lanes),
            undone=[line for lines in undone.values() for line in lines],
            is_worth_promoting=self._has_healthy_lane(),
        )

    def _reopen_unreadable(self) -> None:
        reopen_unreadable(self._database, Workspace(self.home).parsed.failures)

    def _answered_on(self, name: str) -> dict[str, date]:
        """The day of each URL's last answer. None for an endpoint that is switched off: no plan may count on it."""
        answers = (self.queue.answered_at(endpoint) for endpoint in self.enabled if endpoint.name == name)
        return {url: crawl_day(at) for times in answers for url, at in times.items() if at >= self._answers_count_from}

    def _has_healthy_lane(self) -> bool:
        """Whether a provider answered more often than it failed, or none had anything due."""
        asked = [lane for lane in self.lanes if lane.was_asked]
        return not asked or any(lane.is_healthy for lane in asked)

    def _record_if_whole(self) -> bool:
        endpoints = {request.endpoint for request in self._planned.values() if request.crawl.all_or_none}
        released = [self.queue.release_if_whole(endpoint, self._planned) for endpoint in endpoints]
        self.queue.record_landed(self._archive)
        return all(released)

    def _plan(self, again: bool) -> int:
        progress.info("Planning")
        return self._add(self.wanted(self.scope()), again)

    def _add(self, requests: Iterable[Request], again: bool) -> int:
        """Queues what is due, and returns how many. Nothing is planned twice in a crawl, so its rounds end."""
        now, new = self.clock(), {request.url: request for request in requests if request.url not in self._planned}
        self._planned.update(new)
        due = {request.url for request in self.due(new.values())}
        chosen = [request for url, request in new.items() if url in due or (again and request.crawl.refresh)]
        self.queue.add(chosen, now)
        return len(chosen)

    def _drain(self, up_to_priority: int = _ANY_PRIORITY, among: Sequence[Lane] = ()) -> None:
        lanes = [lane for lane in among or self.lanes if self.queue.open_requests(lane.name, up_to_priority)]
        if not lanes:
            return
        progress.info("Fetching from %s", ", ".join(lane.access.provider.title for lane in lanes))
        try:
            with ThreadPoolExecutor(sum(lane.workers for lane in lanes)) as pool:
                try:
                    self._supervise(pool, lanes, up_to_priority)
                except BaseException:
                    for lane in lanes:
                        lane.fetcher.halt(Halted("the crawl was stopped"))
                    raise
        finally:
            self.queue.record_landed(self._archive)
            self._watch({})

    def _supervise(self, pool: ThreadPoolExecutor, lanes: list[Lane], up_to_priority: int) -> None:
        names, before = [lane.name for lane in lanes], {lane: lane.results.total() for lane in lanes}
        self.queue.renew_leases(names)
        running = {pool.submit(lane.work, up_to_priority) for lane in lanes for _ in range(lane.workers)}
        recorded, recorded_at = sum(lane.new_files for lane in lanes), time.monotonic()
        while running:
            finished, running = wait(running, _TICK_SECONDS, FIRST_EXCEPTION)
            for worker in finished:
                worker.result()
            self.queue.renew_leases(names)
            done = {lane.name: lane.results.total() - before[lane] for lane in lanes}
            self._watch({name: (n, n + self.queue.open_requests(name, up_to_priority)) for name, n in done.items()})
            files = sum(lane.new_files for lane in lanes)
            if files - recorded > _FILES_PER_RECORDING or time.monotonic() - recorded_at > _SECONDS_PER_RECORDING:
                self.queue.record_landed(self._archive)
                recorded, recorded_at = files, time.monotonic()
