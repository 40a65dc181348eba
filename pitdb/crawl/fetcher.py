"""Asks one provider with good manners: in turn, again after a wait, and no more once it is plainly down."""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

import pybreaker
import tenacity

from pitdb.crawl.access import Access
from pitdb.crawl.client import Client, Refused, Reply
from pitdb.crawl.database import CrawlStore
from pitdb.crawl.pace import Halted, Pace
from pitdb.crawl.request import Request
from pitdb.sources.endpoint import Cause, Endpoint, Refusal

FIRST_WAIT_SECONDS = 0.5
_ATTEMPTS_BY_CAUSE = {Cause.BROKEN: 3, Cause.SILENT: 2, Cause.THROTTLED: 8, Cause.BLOCKED: 3}
"""Eight doubling waits outlast a limit that is counted by the minute."""

_BLOCK_SECONDS = 600
_LONGEST_RETRY_AFTER_SECONDS = 86_400
_FAILURES_OF_AN_ENDPOINT = 3
_FAILURES_OF_A_PROVIDER = 8
_HALTING_CAUSES = (Cause.THROTTLED, Cause.BLOCKED, Cause.FORBIDDEN, Cause.QUOTA, Cause.BAD_KEY)
_FAULTS = (Cause.BROKEN, Cause.SILENT)


class Fetcher:
    def __init__(self, access: Access, database: CrawlStore, clock: Callable[[], datetime]) -> None:
        self._stop = threading.Event()
        self._client, self._pace = Client(access, clock), Pace(database, access, self._stop)
        self._breaker = pybreaker.CircuitBreaker(_FAILURES_OF_A_PROVIDER)
        self._breakers: dict[Endpoint, pybreaker.CircuitBreaker] = defaultdict(
            lambda: pybreaker.CircuitBreaker(_FAILURES_OF_AN_ENDPOINT)
        )
        self._free_only: set[Endpoint] = set()
        self._replies: Counter[str] = Counter()
        self._silent_hosts: set[str] = set()
        self.halted: Halted | None = None

    def close(self) -> None:
        self._client.close()

    def halt(self, reason: Halted) -> None:
        self.halted = self.halted or reason
        if reason.failed:  # Turns that were booked before the quota ran out are still good.
            self._stop.set()

    def fetch(self, request: Request) -> Reply:
        """The reply, after any retries. Raises Refused if this request fails, and Halted if the provider does."""
        if self._breakers[request.endpoint].current_state == pybreaker.STATE_OPEN:
            raise Refused(Refusal(Cause.BROKEN, "not asked, because the endpoint kept failing"))
        if (host := request.host) in self._silent_hosts:
            raise Refused(Refusal(Cause.SILENT, f"not asked, because {host} does not answer"))
        replies_before = self._replies[host]
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: isinstance(error, Refused) and not error.is_final),
            stop=lambda state: state.attempt_number >= _ATTEMPTS_BY_CAUSE.get(_refusal_in(state).cause, 1),
            wait=_wait,
            before_sleep=self._hold_back_others,
            sleep=lambda seconds: None,
            reraise=True,
        )
        try:
            reply = retrying(self._attempt, request)
        except Refused as refused:
            if refused.cause is Cause.SILENT and self._replies[host] == replies_before:
                self._silent_hosts.add(host)
            self._judge(request.endpoint, refused)
            raise
        self._replies[host] += 1
        self._tell_breakers(request.endpoint, None)
        return reply

    def fetch_what_the_plan_gives(self, request: Request, free: Request | None) -> tuple[Request, Reply, str]:
        """What was asked in the end, its reply, and what that lacks. A plan is put to the test once in a run."""
        if free is None or request.endpoint not in self._free_only:
            try:
                return request, self.fetch(request), ""
            except Refused as refused:
                if refused.cause is not Cause.NOT_PAID or free is None:
                    raise
        reply = self.fetch(free)
        self._free_only.add(request.endpoint)
        return free, reply, "the free plan gives only part of it"

    def _attempt(self, request: Request) -> Reply:
        self._pace.wait_for_turn()
        return self._client.get(request)

    def _hold_back_others(self, state: tenacity.RetryCallState) -> None:
        """Waits before a retry: every crawler after a request to slow down, and only this request after a fault."""
        refused = _refusal_in(state)
        if refused.cause in _FAULTS and refused.retry_after is None:
            self._stop.wait(state.upcoming_sleep)
        else:
            self._pace.pause(state.upcoming_sleep)

    def _judge(self, endpoint: Endpoint, refused: Refused) -> None:
        if refused.cause in _HALTING_CAUSES:
            raise Halted(str(refused))
        self._tell_breakers(endpoint, refused if refused.cause in _FAULTS and not refused.is_final else None)
        if self._breaker.current_state == pybreaker.STATE_OPEN:
            self.halt(Halted(f"it kept failing: {refused}"))

    def _tell_breakers(self, endpoint: Endpoint, failure: Refused | None) -> None:
        """Gives the circuit breakers the outcome. Afterwards, as a breaker runs only one call at a time."""
        for breaker in (self._breakers[endpoint], self._breaker):
            with suppress(Refused, pybreaker.CircuitBreakerError), breaker.calling():
                if failure:
                    raise failure


def _refusal_in(state: tenacity.RetryCallState) -> Refused:
    refused = state.outcome and state.outcome.exception()
    assert isinstance(refused, Refused)
    return refused


def _wait(state: tenacity.RetryCallState) -> float:
    refused = _refusal_in(state)
    if refused.retry_after is not None:
        return min(refused.retry_after, _LONGEST_RETRY_AFTER_SECONDS)
    return _BLOCK_SECONDS if refused.cause is Cause.BLOCKED else tenacity.wait_exponential(FIRST_WAIT_SECONDS)(state)
