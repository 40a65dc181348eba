"""The queue of requests. Whatever moment a crawler dies at, no reply that landed is lost or recorded twice."""

import time
import uuid
from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
import sqlalchemy as sa

from pitdb.crawl.database import REQUESTS, UNRECORDED, CrawlStore
from pitdb.crawl.request import REOPENED, Past, Request, State, is_due
from pitdb.sources.endpoint import Endpoint
from pitdb.sources.registry import endpoint_named
from pitdb.store.archive import Archive, Entry

_ROW = REQUESTS.c
_URLS_PER_QUERY = 500
_HELD_PREFIX = "held for "

_NEXT = (
    sa.select(_ROW.id)
    .where(_ROW.source == sa.bindparam("of"), _ROW.state == State.PENDING, _ROW.priority <= sa.bindparam("up_to"))
    .order_by(_ROW.priority, _ROW.tried_at, _ROW.id)
    .limit(1)
    .with_for_update(skip_locked=True)
)
_CLAIM = sa.update(REQUESTS).where(_ROW.id == _NEXT.scalar_subquery()).returning(REQUESTS)
_SETTLE = sa.update(REQUESTS).where(_ROW.id == sa.bindparam("row"), _ROW.owner == sa.bindparam("by"))
_ADD_ENTRY = sa.insert(UNRECORDED)


@dataclass(frozen=True)
class Claim:
    id: int
    request: Request
    sha256: str | None
    """Of the last reply that landed, at `landed_at`."""
    landed_at: datetime | None
    complete_at: datetime | None
    """When the last reply landed that was not cut short."""


@dataclass(frozen=True)
class Result:
    state: State
    detail: str = ""
    sha256: str | None = None
    entry: Entry | None = None
    """None unless the reply says something new."""
    follows: Sequence[Request] = ()
    is_missing: bool = False
    """A failure of a provider that works: it lacks a file that it should have."""


class Tally(NamedTuple):
    endpoint: str
    state: str
    detail: str
    requests: int
    example: str


class Queue:
    def __init__(self, database: CrawlStore, lease_seconds: float = 15) -> None:
        self._database = database
        self.lease_seconds = lease_seconds
        self.owner = uuid.uuid4().hex

    def due(self, requests: Iterable[Request], now: datetime) -> list[Request]:
        asked = list(requests)  # First, since making them may read the queue.
        with self._database.transaction() as connection:
            return _due(connection, asked, now)

    def add(self, requests: Sequence[Request], now: datetime) -> None:
        """Queues them, unless they were tried at `now` or later, as by another crawler that had the same plan."""
        with self._database.transaction() as connection:
            self._add(connection, requests, now)

    def forget_completeness(self, source: str) -> None:
        """Has histories fetched whole again, and not only their last days."""
        with self._database.transaction() as connection:
            connection.execute(sa.update(REQUESTS).where(_ROW.source == source).values(complete_at=None))

    def take_stock(self, source: str, endpoints: Collection[str], planned: Container[str]) -> None:
        """Withdraws what earlier crawls left and no one wants now. Retries their pages, which no plan asks for."""
        left = (_ROW.source == source, _ROW.state.in_([State.PENDING, State.FAILED, *REOPENED]))
        is_page = sa.and_(_ROW.trail != "", _ROW.endpoint.in_(endpoints))
        with self._database.transaction() as connection:
            connection.execute(sa.update(REQUESTS).where(*left, is_page).values(state=State.PENDING, detail=""))
            urls = connection.scalars(sa.select(_ROW.url).where(*left, ~is_page))
            if unwanted := [{"unwanted": url} for url in urls if url not in planned]:
                withdraw = sa.update(REQUESTS).values(state=State.WITHDRAWN).where(_ROW.state != State.CLAIMED)
                connection.execute(withdraw.where(_ROW.url == sa.bindparam("unwanted")), unwanted)

    def adopt(self, entries: Iterable[Entry]) -> None:
        """Tells a new queue what the archive has, so that losing the queue costs no second download."""
        with self._database.transaction() as connection:
            if connection.scalar(sa.select(_ROW.id).limit(1)) is not None:
                return
            crawled = (entry for entry in entries if entry.url and entry.name is None)
            rows = {entry.url: _landed_row(entry) for entry in sorted(crawled, key=lambda entry: entry.captured_at)}
            if rows:
                connection.execute(self._database.upsert(REQUESTS).on_conflict_do_nothing(), list(rows.values()))

    def claim(self, source: str, up_to_priority: int) -> Claim | None:
        with self._database.transaction() as connection:
            return self._claim(connection, source, up_to_priority)

    def settle(self, claim: Claim, result: Result, now: datetime, next_up_to: int | None) -> Claim | None:
        """One commit for the state, the manifest's entry, the next pages and, given a priority, the next claim."""
        source = claim.request.endpoint.provider.name
        with self._database.transaction() as connection:
            self._settle(connection, claim, result, now)
            return None if next_up_to is None else self._claim(connection, source, next_up_to)

    def renew_leases(self, sources: Collection[str]) -> None:
        """Keeps this crawler's claims, and frees those of crawlers that have died."""
        claims = sa.update(REQUESTS).where(_ROW.source.in_(sources), _ROW.state == State.CLAIMED)
        with self._database.transaction() as connection:
            now = time.time()
            connection.execute(claims.where(_ROW.owner == self.owner).values(lease_until=now + self.lease_seconds))
            connection.execute(claims.where(_ROW.lease_until < now).values(state=State.PENDING, owner=None))

    def open_requests(self, source: str, up_to_priority: int) -> int:
        """How many wait or are being fetched, by anyone."""
        is_open = _ROW.state.in_([State.PENDING, State.CLAIMED])
        count = sa.select(sa.func.count()).where(_ROW.source == source, is_open, _ROW.priority <= up_to_priority)
        with self._database.transaction() as connection:
            return connection.execute(count).scalar_one()

    def release_if_whole(self, endpoint: Endpoint, wanted: Collection[str]) -> bool:
        """Lets an all-or-none endpoint's replies be recorded, if the provider has answered every wanted URL."""
        answered = _ROW.state.in_([State.LANDED, State.ABSENT])
        lacking = sa.select(_ROW.url).where(
            _ROW.source == endpoint.provider.name, _ROW.endpoint == endpoint.name, ~answered
        )
        held = sa.update(UNRECORDED).where(UNRECORDED.c.batch == _held_for(endpoint))
        with self._database.transaction() as connection:
            if is_whole := not any(url in wanted for url in connection.scalars(lacking).all()):
                connection.execute(held.values(batch=None))
        return is_whole

    def record_landed(self, archive: Archive) -> None:
        """Writes landed entries to the manifest. They get their batch first, so a retry writes the same segment."""
        row = UNRECORDED.c
        with self._database.transaction() as connection:
            connection.execute(sa.update(UNRECORDED).where(row.batch.is_(None)).values(batch=uuid.uuid4().hex))
            batches = connection.scalars(
                sa.select(row.batch).where(~row.batch.startswith(_HELD_PREFIX)).distinct()
            ).all()
        for batch in batches:
            with self._database.transaction() as connection:
                entries = connection.scalars(sa.select(row.entry).where(row.batch == batch).order_by(row.id)).all()
            archive.record(msgspec.json.decode(entry, type=Entry) for entry in entries)
            with self._database.transaction() as connection:
                connection.execute(sa.delete(UNRECORDED).where(row.batch == batch))

    def checksum_of(self, request: Request) -> str | None:
        """The checksum of the request's last reply."""
        with self._database.transaction() as connection:
            found: str | None = connection.scalar(sa.select(_ROW.sha256).where(_ROW.url == request.url))
        return found

    def answered_at(self, endpoint: Endpoint) -> dict[str, datetime]:
        """When each of its URLs last got a reply, or was said not to exist."""
        at = sa.case((_ROW.state == State.ABSENT, _ROW.tried_at), else_=_ROW.landed_at)
        is_own = (_ROW.source == endpoint.provider.name, _ROW.endpoint == endpoint.name)
        with self._database.transaction() as connection:
            answers = connection.execute(sa.select(_ROW.url, at).where(*is_own, at.is_not(None))).all()
        return {url: datetime.fromtimestamp(seconds, UTC) for url, seconds in answers}

    def states_of(self, requests: Iterable[Request]) -> dict[str, str]:
        with self._database.transaction() as connection:
            return {url: past.state for url, past in _pasts(connection, [request.url for request in requests]).items()}

    def not_landed(self, source: str) -> list[Tally]:
        groups = (_ROW.endpoint, _ROW.state, _ROW.detail)
        query = (
            sa.select(*groups, sa.func.count(), sa.func.max(_ROW.url))
            .where(_ROW.source == source, _ROW.state.not_in([State.LANDED, State.WITHDRAWN]))
            .group_by(*groups)
            .order_by(sa.func.min(_ROW.priority), *groups)
        )
        with self._database.transaction() as connection:
            return [Tally(*row) for row in connection.execute(query)]

    def _claim(self, connection: sa.Connection, source: str, up_to_priority: int) -> Claim | None:
        lease = {"state": State.CLAIMED, "owner": self.owner, "lease_until": time.time() + self.lease_seconds}
        row = connection.execute(_CLAIM, {"of": source, "up_to": up_to_priority, **lease}).first()
        if row is None:
            return None
        request = Request(endpoint_named(source, row.endpoint), row.url, trail=tuple(row.trail.split()))
        return Claim(row.id, request, row.sha256, _instant(row.landed_at), _instant(row.complete_at))

    def _settle(self, connection: sa.Connection, claim: Claim, result: Result, now: datetime) -> None:
        """Records a claim's result, unless its lease was lost."""
        values: dict[str, object] = {"state": result.state, "detail": result.detail, "owner": None}
        if result.state is not State.PENDING:
            values["tried_at"] = now.timestamp()
        if result.sha256:
            values |= {"sha256": result.sha256, "landed_at": now.timestamp()}
        if result.state is State.LANDED:
            values["complete_at"] = now.timestamp()
        if not connection.execute(_SETTLE, {"row": claim.id, "by": self.owner, **values}).rowcount:
            return
        if result.entry:
            batch = _held_for(claim.request.endpoint) if claim.request.crawl.all_or_none else None
            connection.execute(_ADD_ENTRY, {"entry": msgspec.json.encode(result.entry), "batch": batch})
        self._add(connection, _due(connection, result.follows, now), now)

    def _add(self, connection: sa.Connection, requests: Sequence[Request], now: datetime) -> None:
        if not requests:
            return
        rows = [
            {
                "url": request.url,
                "source": request.endpoint.provider.name,
                "endpoint": request.endpoint.name,
                "priority": request.crawl.priority,
                "trail": " ".join(request.trail),
                "state": State.PENDING,
                "detail": "",
                "asked_at": now.timestamp(),
            }
            for request in requests
        ]
        insert = self._database.upsert(REQUESTS)
        renewed = {name: insert.excluded[name] for name in ("priority", "trail", "state", "detail")}
        is_unfinished = (_ROW.state == state for state in (State.FAILED, State.WITHDRAWN, *REOPENED))
        is_old = sa.or_(_ROW.tried_at < insert.excluded.asked_at, *is_unfinished)
        is_free = sa.and_(_ROW.state != State.CLAIMED, is_old)
        connection.execute(insert.on_conflict_do_update(index_elements=[_ROW.url], set_=renewed, where=is_free), rows)


def _landed_row(entry: Entry) -> dict[str, object]:
    times = dict.fromkeys(("asked_at", "tried_at", "landed_at"), entry.captured_at.timestamp())
    named = {"url": entry.url, "source": entry.source, "endpoint": entry.endpoint, "sha256": entry.sha256}
    return {**named, **times, "priority": 0, "state": State.LANDED}


def _held_for(endpoint: Endpoint) -> str:
    return f"{_HELD_PREFIX}{endpoint.provider.name}/{endpoint.name}"


def _due(connection: sa.Connection, requests: Iterable[Request], now: datetime) -> list[Request]:
    by_url = {request.url: request for request in requests}
    pasts = _pasts(connection, list(by_url))
    return [request for url, request in by_url.items() if is_due(request, pasts.get(url), now)]


def _pasts(connection: sa.Connection, urls: Sequence[str]) -> dict[str, Past]:
    found: dict[str, Past] = {}
    for start in range(0, len(urls), _URLS_PER_QUERY):
        query = sa.select(_ROW.url, *_ROW[Past._fields]).where(_ROW.url.in_(urls[start : start + _URLS_PER_QUERY]))
        found |= {url: Past(*past) for url, *past in connection.execute(query)}
    return found


def _instant(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
