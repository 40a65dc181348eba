"""What a crawl did, and above all what it did not."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass

import msgspec
import sqlalchemy as sa

from pitdb.crawl.access import Access
from pitdb.crawl.database import REPORTS, CrawlStore
from pitdb.crawl.lane import Lane
from pitdb.crawl.queue import Queue
from pitdb.crawl.request import Request, State, crawl_of
from pitdb.store.home import Home


class Undone(msgspec.Struct, frozen=True):
    """Reads as one line of text."""

    source: str
    endpoints: tuple[str, ...]
    reason: str
    """not enabled, not paid for, not available, cut short or failed."""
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
        return [each for each in self.undone if each.reason == State.FAILED]


def some_of(names: Sequence[str], most: int = 4) -> str:
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more:,} more" if more > 0 else "")


def left_undone(home: Home) -> list[Undone]:
    """What each provider's last crawl left undone. Empty in a home that never crawled."""
    if not CrawlStore.exists(home):
        return []
    with closing(CrawlStore(home)) as database, database.transaction() as connection:
        reports = connection.scalars(sa.select(REPORTS.c.undone).order_by(REPORTS.c.source)).all()
    return [each for report in reports for each in msgspec.json.decode(report, type=list[Undone])]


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


def not_planned(lane: Lane) -> Iterator[Undone]:
    return (Undone(lane.name, (name,), State.FAILED, cause) for name, cause in lane.unplanned.items())


def not_landed(lane: Lane, queue: Queue) -> Iterator[Undone]:
    enabled = {each.name for each in lane.access.enabled}
    tallies = [each for each in queue.not_landed(lane.name) if each.endpoint in enabled]
    waiting = (State.FAILED if lane.is_down else State.CUT_SHORT, str(lane.fetcher.halted or "left to the next crawl"))
    by_reason = defaultdict(list)
    for each in tallies:
        by_reason[waiting if each.state in (State.PENDING, State.CLAIMED) else (each.state, each.detail)].append(each)
    for (reason, detail), alike in by_reason.items():
        endpoints = tuple(dict.fromkeys(each.endpoint for each in alike))
        yield Undone(lane.name, endpoints, reason, detail, sum(each.requests for each in alike), alike[0].example)


def missing_quotes(lane: Lane, queue: Queue, watchlist: Sequence[str]) -> Iterator[Undone]:
    """The watchlist gate: for any other endpoint a symbol that the provider does not know is no failure."""
    for endpoint in lane.access.enabled:
        if crawl_of(endpoint).is_quote:
            asked = {symbol: Request.of(endpoint, {"symbol": symbol}) for symbol in watchlist}
            states = queue.states_of(asked.values())
            if missing := [each for each, its in asked.items() if states.get(its.url, State.LANDED) != State.LANDED]:
                yield Undone(lane.name, (endpoint.name,), State.FAILED, f"no quote for {some_of(missing)}")
