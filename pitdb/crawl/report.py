"""What a crawl did, and above all what it did not."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date

import msgspec
import sqlalchemy as sa

from pitdb.crawl.access import Access
from pitdb.crawl.database import REPORTS, CrawlStore
from pitdb.crawl.lane import Lane
from pitdb.crawl.queue import Queue
from pitdb.crawl.request import Request, State, crawl_of
from pitdb.crawl.scoping import default_since, watchlist_of
from pitdb.progress import some_of
from pitdb.store.home import Home

LEFT_OUT = "left out"


class Undone(msgspec.Struct, frozen=True):
    """Requests that were not made or did not land, and why. It prints as one line."""

    source: str
    endpoints: tuple[str, ...]
    reason: str
    """not enabled, not paid for, not available, cut short, unreadable, from the future or failed."""
    detail: str
    requests: int | None = None
    example: str | None = None

    def __str__(self) -> str:
        count = f"{self.requests:,} request{'s' if self.requests > 1 else ''}, " if self.requests else ""
        example = f" (such as {self.example})" if self.example else ""
        return f"{self.source} {some_of(self.endpoints)}: {count}{self.reason}: {self.detail}{example}"


@dataclass(frozen=True)
class Report:
    landed: int
    new_files: int
    undone: list[Undone]
    is_worth_promoting: bool
    """False if providers were asked and none of them answered properly."""

    @property
    def failures(self) -> list[Undone]:
        return [undone for undone in self.undone if undone.reason == State.FAILED]


def left_undone(home: Home) -> list[Undone]:
    """What each provider's last crawl left undone. Empty in a home that never crawled."""
    if not CrawlStore.exists(home):
        return []
    with closing(CrawlStore(home)) as database, database.transaction() as connection:
        reports = connection.scalars(sa.select(REPORTS.c.undone).order_by(REPORTS.c.source)).all()
    return [undone for report in reports for undone in msgspec.json.decode(report, type=list[Undone])]


def save_undone(database: CrawlStore, by_source: Mapping[str, Sequence[Undone]]) -> None:
    insert = database.upsert(REPORTS)
    insert = insert.on_conflict_do_update(index_elements=["source"], set_={"undone": insert.excluded.undone})
    with database.transaction() as connection:
        for source, undone in by_source.items():
            connection.execute(insert, {"source": source, "undone": msgspec.json.encode(undone)})


def not_asked(access: Access) -> Iterator[Undone]:
    by_obstacle = defaultdict(list)
    for endpoint in access.endpoints:
        if obstacle := access.obstacle(endpoint):
            by_obstacle[obstacle].append(endpoint.name)
    return (Undone(access.provider.name, tuple(names), *obstacle) for obstacle, names in by_obstacle.items())


def left_out(lane: Lane, today: date) -> Iterator[Undone]:
    """What `since`, or a plan's cap on symbols, keeps from being asked."""
    access, settings = lane.access, lane.access.settings
    since = access.plan.since or settings.since or default_since(settings, today)
    for endpoint in access.enabled:
        if (history := crawl_of(endpoint).cut_by_since) and history.first_day < since:
            detail = f"{history.title} before {since}; `pitdb init --since {history.first_day}` gets them all"
            yield Undone(lane.name, (endpoint.name,), LEFT_OUT, detail)
    keyed = tuple(endpoint.name for endpoint in access.enabled if endpoint.needs_key)
    if keyed and access.most_symbols and (beyond := watchlist_of(settings)[access.most_symbols :]):
        detail = f"the free plan allows {access.most_symbols} symbols a month, so not {some_of(beyond)}"
        yield Undone(lane.name, keyed, LEFT_OUT, detail)


def not_planned(lane: Lane) -> Iterator[Undone]:
    return (Undone(lane.name, (name,), State.FAILED, cause) for name, cause in lane.unplanned.items())


def not_landed(lane: Lane, queue: Queue) -> Iterator[Undone]:
    enabled = {endpoint.name for endpoint in lane.access.enabled}
    tallies = [tally for tally in queue.not_landed(lane.name) if tally.endpoint in enabled]
    waiting = (State.FAILED if lane.is_down else State.CUT_SHORT, str(lane.fetcher.halted or "left to the next crawl"))
    by_reason = defaultdict(list)
    for tally in tallies:
        is_open = tally.state in (State.PENDING, State.CLAIMED)
        by_reason[waiting if is_open else (tally.state, tally.detail)].append(tally)
    for (reason, detail), alike in by_reason.items():
        endpoints = tuple(dict.fromkeys(tally.endpoint for tally in alike))
        yield Undone(lane.name, endpoints, reason, detail, sum(tally.requests for tally in alike), alike[0].example)


def missing_quotes(lane: Lane, queue: Queue, watchlist: Sequence[str]) -> Iterator[Undone]:
    """A failure for watchlist symbols that have no quote. On any other endpoint, an unknown symbol is no failure."""
    for endpoint in lane.access.enabled:
        if crawl_of(endpoint).is_quote:
            asked = {Request.of(endpoint, {"symbol": symbol}): symbol for symbol in watchlist}
            unquoted = {url for url, state in queue.states_of(asked).items() if state != State.LANDED}
            if missing := [symbol for request, symbol in asked.items() if request.url in unquoted]:
                yield Undone(lane.name, (endpoint.name,), State.FAILED, f"no quote for {some_of(missing)}")
