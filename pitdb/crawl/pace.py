"""A provider's rate limit, daily quota and pauses. They are kept in the database, so they hold across processes."""

import threading
import time
from datetime import UTC, datetime

import sqlalchemy as sa
from pyrate_limiter import GCRA, Duration, Rate

from pitdb.crawl.access import Access
from pitdb.crawl.database import PACES, CrawlStore

SHARE_OF_RATE_LIMIT = 0.97
"""The rest is room for requests that travel at different speeds and so arrive closer together."""

LONGEST_PAUSE_SECONDS = 90
_SECONDS_A_DAY = 86_400
_LONGEST_WAIT_SECONDS = 2 * _SECONDS_A_DAY
"""No pause or turn is ever that far off, unless it was booked under a clock that ran fast."""
_LIMITER_TICKS_A_SECOND = 1_000_000


class Halted(Exception):
    """The provider cannot be asked any more in this run."""

    def __init__(self, reason: str, *, failed: bool = True) -> None:
        super().__init__(reason)
        self.failed = failed


class Pace:
    def __init__(self, database: CrawlStore, access: Access, stop: threading.Event) -> None:
        self._database, self._stop, self._quota = database, stop, access.per_day
        per_hour = int(access.per_minute * 60 * SHARE_OF_RATE_LIMIT)
        self._rates = [Rate(per_hour, Duration.HOUR, burst=access.provider.burst)] if per_hour else []
        is_own = PACES.c.source == access.provider.name
        self._read, self._write = sa.select(PACES).where(is_own).with_for_update(), sa.update(PACES).where(is_own)
        with database.transaction() as connection:
            connection.execute(database.upsert(PACES).on_conflict_do_nothing(), {"source": access.provider.name})

    def wait_for_turn(self) -> None:
        while True:
            at, is_booked = self._book()
            if self._stop.wait(max(at - time.time(), 0)):
                raise Halted("the crawl was stopped")
            if is_booked and not (self._rates and self._is_paused()):
                return

    def pause(self, seconds: float) -> None:
        until = time.time() + seconds
        with self._database.transaction() as connection:
            connection.execute(self._write.where(PACES.c.paused_until < until), {"paused_until": until})

    def _is_paused(self) -> bool:
        with self._database.transaction() as connection:
            return bool(connection.execute(self._read).one().paused_until > time.time())

    def _book(self) -> tuple[float, bool]:
        """The next free moment, which is now taken; or the end of a pause, when it is worth asking again."""
        with self._database.transaction() as connection:
            pace, now = connection.execute(self._read).one(), time.time()
            if max(pace.paused_until, pace.limiter / _LIMITER_TICKS_A_SECOND) > now + _LONGEST_WAIT_SECONDS:
                connection.execute(self._write, {"paused_until": 0, "limiter": 0})
                return now, False
            if pace.paused_until > now + LONGEST_PAUSE_SECONDS:
                until = datetime.fromtimestamp(pace.paused_until, UTC)
                raise Halted(f"the provider wants no requests until {until:%Y-%m-%d %H:%M} UTC")
            if pace.paused_until > now:
                return pace.paused_until, False
            day = int(now // _SECONDS_A_DAY)
            used = pace.used if pace.day == day else 0
            if self._quota and used >= self._quota:
                raise Halted(f"the day's {self._quota:,} requests are used up", failed=False)
            at, limiter = self._next_slot(pace.limiter, now)
            connection.execute(self._write, {"limiter": limiter, "day": day, "used": used + 1})
            return at, True

    def _next_slot(self, limiter: int, now: float) -> tuple[float, int]:
        """The next moment within the rate limit, and the limiter's new state. Unlike polling, this wastes no time."""
        if not self._rates:
            return now, limiter
        at_ms = int(now * 1000)
        while True:
            state, decision = GCRA().step(self._rates, (limiter,), at_ms, 1)
            if decision.allowed:
                return at_ms / 1000, int(state[0])
            at_ms += decision.retry_after_ms or 1
