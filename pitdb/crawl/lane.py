"""One provider's part of a crawl. Lanes share nothing but the queue, so a broken one blocks no other."""

import threading
from collections import Counter
from collections.abc import Callable, Container, Iterator
from dataclasses import replace
from datetime import datetime

from pitdb.crawl.access import Access
from pitdb.crawl.database import CrawlStore
from pitdb.crawl.fetcher import Fetcher
from pitdb.crawl.landing import Lander
from pitdb.crawl.pace import Halted
from pitdb.crawl.queue import Claim, Queue, Result
from pitdb.crawl.request import Request, State, crawl_of
from pitdb.sources.crawling import Scope
from pitdb.sources.endpoint import Endpoint
from pitdb.store.archive import Archive

WORKERS_PER_LANE = 4
_IDLE_SECONDS = 0.2


class Lane:
    def __init__(
        self,
        access: Access,
        database: CrawlStore,
        queue: Queue,
        archive: Archive,
        clock: Callable[[], datetime],
        for_the_market: Container[Endpoint],
    ) -> None:
        self.access, self.name = access, access.provider.name
        self.fetcher = Fetcher(access, database, clock)
        self._lander = Lander(self.fetcher, archive, clock, queue.owner)
        self._queue, self._clock = queue, clock
        self._settled = threading.Condition()
        self.results: Counter[State] = Counter()
        self.new_files = self._missing_files = 0
        self.unplanned: dict[str, str] = {}
        self.for_the_market = for_the_market

    @property
    def workers(self) -> int:
        """The number of threads. One for a small quota, lest a lower rank win the race for its last turns."""
        return 1 if self.access.has_small_quota else WORKERS_PER_LANE

    @property
    def landed(self) -> int:
        return self.results[State.LANDED] + self.results[State.CUT_SHORT]

    @property
    def is_down(self) -> bool:
        return bool(self.fetcher.halted and self.fetcher.halted.failed)

    @property
    def is_healthy(self) -> bool:
        """Whether the provider gave files more often than it broke down."""
        return not self.is_down and self.landed > self.results[State.FAILED] - self._missing_files

    @property
    def was_asked(self) -> bool:
        return self.is_down or bool(self.results)

    def wanted(self, scope: Scope) -> Iterator[Request]:
        for endpoint in self.access.enabled:
            try:
                requests, own = crawl_of(endpoint).requests, self._scope_of(endpoint, scope)
                yield from [Request.of(endpoint, params) for params in (requests(own) if requests else ())]
            except Exception as error:  # A fault in one endpoint's plan must not stop the other feeds.
                self.unplanned[endpoint.name] = f"its requests could not be planned ({error!r})"

    def work(self, up_to_priority: int) -> None:
        """Fetches until nothing is open: another's request may call for more, or its crawler may die."""
        while not self.fetcher.halted:
            if claim := self._queue.claim(self.name, up_to_priority):
                self._work_from(claim, up_to_priority)
            elif self._queue.open_requests(self.name, up_to_priority):
                with self._settled:
                    self._settled.wait(_IDLE_SECONDS)
            else:
                return

    def _scope_of(self, endpoint: Endpoint, scope: Scope) -> Scope:
        access = self.access
        scope = replace(scope, since=access.plan.since or scope.since, is_paid=access.plan.paid, has_key=access.has_key)
        if endpoint not in self.for_the_market:
            is_market = scope.whole_market and not crawl_of(endpoint).in_bulk
            scope = replace(scope, symbols=scope.watchlist, whole_market=is_market)
        return replace(scope, symbols=scope.symbols[: access.most_symbols])

    def _work_from(self, claim: Claim | None, up_to_priority: int) -> None:
        while claim:
            try:
                result = self._lander.land(claim)
            except Halted as halted:
                self.fetcher.halt(halted)
                result = Result(State.PENDING)
            claim = self._queue.settle(claim, result, self._clock(), None if self.fetcher.halted else up_to_priority)
            self._count(result)

    def _count(self, result: Result) -> None:
        with self._settled:
            if result.state is not State.PENDING:
                self.results[result.state] += 1
            self.new_files += result.entry is not None
            self._missing_files += result.is_missing
            self._settled.notify_all()
