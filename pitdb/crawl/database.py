"""What crawlers share, in SQLite or PostgreSQL. Times are seconds since 1970."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy.dialects import postgresql, sqlite

from pitdb.errors import PitdbError
from pitdb.release.postgres_sync import mend
from pitdb.store.home import Home
from pitdb.store.sqlite_files import discard_damaged, is_damage

_NAME = "The request queue"
_SECONDS_TO_WAIT_FOR_A_LOCK = 120
_SERIAL = sa.BigInteger().with_variant(sa.Integer, "sqlite")

_SCHEMA = sa.MetaData()

REQUESTS = sa.Table(
    "crawl_requests",
    _SCHEMA,
    sa.Column("id", _SERIAL, primary_key=True),
    sa.Column("url", sa.Text, nullable=False, unique=True),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("endpoint", sa.Text, nullable=False),
    sa.Column("priority", sa.Integer, nullable=False),
    sa.Column("trail", sa.Text, nullable=False, default=""),
    sa.Column("state", sa.Text, nullable=False),
    sa.Column("detail", sa.Text, nullable=False, default=""),
    sa.Column("owner", sa.Text),
    sa.Column("lease_until", sa.Double),
    sa.Column("asked_at", sa.Double, nullable=False),
    sa.Column("tried_at", sa.Double, nullable=False, default=0),
    sa.Column("landed_at", sa.Double),
    sa.Column("complete_at", sa.Double),
    sa.Column("sha256", sa.Text),
    sa.Index("crawl_requests_in_turn", "source", "state", "priority", "tried_at", "id"),
)

UNRECORDED = sa.Table(
    "crawl_unrecorded",
    _SCHEMA,
    sa.Column("id", _SERIAL, primary_key=True),
    sa.Column("batch", sa.Text),
    sa.Column("entry", sa.LargeBinary, nullable=False),
)

PACES = sa.Table(
    "crawl_paces",
    _SCHEMA,
    sa.Column("source", sa.Text, primary_key=True),
    sa.Column("limiter", sa.BigInteger, nullable=False, default=0),
    sa.Column("paused_until", sa.Double, nullable=False, default=0),
    sa.Column("day", sa.Integer, nullable=False, default=0),
    sa.Column("used", sa.Integer, nullable=False, default=0),
)

REPORTS = sa.Table(
    "crawl_reports",
    _SCHEMA,
    sa.Column("source", sa.Text, primary_key=True),
    sa.Column("undone", sa.LargeBinary, nullable=False),
)


class CrawlStore:
    def __init__(self, home: Home) -> None:
        self._file = _file_of(home)
        self._engine = _postgres(home) or _sqlite(self._file)
        self._is_sqlite = self._engine.dialect.name == "sqlite"
        # SQLite makes a second writer sleep and poll, which is far slower than taking turns.
        self._turn = threading.Lock()
        self._shared: sa.Connection | None = None
        with self.transaction() as connection:
            if not self._is_sqlite:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(REQUESTS.name))))
            _SCHEMA.create_all(connection)

    @staticmethod
    def exists(home: Home) -> bool:
        return home.postgres is not None or _file_of(home).exists()

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        try:
            if self._is_sqlite:
                with self._turn:
                    self._shared = self._shared or self._engine.connect()
                    with self._shared.begin():
                        yield self._shared
            else:
                with self._engine.begin() as connection:
                    yield connection
        except sa.exc.DatabaseError as error:
            if is_damage(error):
                self.close()
                discard_damaged([self._file], _NAME, thorough=True)
                raise PitdbError(f"{_NAME} was lost while in use. Run the command again.") from None
            raise PitdbError(f"The request queue cannot be used: {error.orig}") from None

    def upsert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table) if self._is_sqlite else postgresql.insert(table)

    def close(self) -> None:
        if self._shared:
            self._shared.close()
            self._shared = None
        self._engine.dispose()


def _file_of(home: Home) -> Path:
    return home.path / "crawl" / "queue.sqlite"


def _postgres(home: Home) -> sa.Engine | None:
    if home.postgres is None:
        return None
    mend(home)  # Also refuses the database of another archive, whose queue is not this home's.
    return sa.create_engine(home.postgres.url_for_sqlalchemy("psycopg", schema="crawl"), pool_pre_ping=True)


def _sqlite(file: Path) -> sa.Engine:
    file.parent.mkdir(parents=True, exist_ok=True)
    discard_damaged([file], _NAME)
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(file)),
        poolclass=sa.StaticPool,
        connect_args={"check_same_thread": False, "timeout": _SECONDS_TO_WAIT_FOR_A_LOCK, "isolation_level": None},
    )

    @sa.event.listens_for(engine, "connect")
    def write_ahead(connection: sqlite3.Connection, _: object) -> None:
        # SQLite does not wait for its turn to put a new file into this mode, so crawlers take turns here.
        with FileLock(file.with_suffix(".lock")):
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")

    # Every transaction may write, and one that began as a reader could not wait for the lock.
    sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
    return engine
