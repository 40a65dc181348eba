"""The team's PostgreSQL. Its URL may hold a password, so it is never shown."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any
from urllib.parse import quote, urlencode

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict

from pitdb.errors import Unavailable, UsageError
from pitdb.progress import progress

Connection = psycopg.Connection[tuple[Any, ...]]

# The server's keepalives free the locks of a machine that vanished, within a minute.
_SESSION = """
    set tcp_keepalives_idle = 30; set tcp_keepalives_interval = 10; set tcp_keepalives_count = 3;
    set statement_timeout = 0; set idle_session_timeout = 0; set client_min_messages = error
"""


class Server:
    def __init__(self, url: str) -> None:
        self._settings = {"connect_timeout": "10", "application_name": "pitdb"} | _parsed(url)

    def __str__(self) -> str:
        given = self._settings
        return f"PostgreSQL at {given.get('host', 'localhost')}:{given.get('port', 5432)}/{given.get('dbname', '')}"

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        try:
            with closing(psycopg.connect(_as_url(self._settings), autocommit=True)) as connection:
                connection.execute(_SESSION)
                yield connection
        except (psycopg.OperationalError, psycopg.errors.InsufficientPrivilege) as error:
            cause = str(error).partition("\n")[0]
            hint = " Create it, and pitdb fills it again." if "database" in cause and "not exist" in cause else ""
            raise Unavailable(f"{self} cannot be used: {cause}.{hint}") from None

    @contextmanager
    def lock(self, name: str, waiting: str) -> Iterator[None]:
        """Held until the block ends or the process dies."""
        with self.connect() as connection:
            if not scalar(connection, "select pg_try_advisory_lock(hashtext('pitdb'), hashtext(%s))", name):
                progress.warning(waiting)
                connection.execute("select pg_advisory_lock(hashtext('pitdb'), hashtext(%s))", [name])
            yield

    def is_locked(self, name: str) -> bool:
        with self.connect() as connection:
            return not scalar(connection, "select pg_try_advisory_xact_lock(hashtext('pitdb'), hashtext(%s))", name)

    def url_for_sqlalchemy(self, driver: str, schema: str) -> str:
        """Leads into a schema of its own, made here, so that a library's tables stay out of `public`."""
        with self.connect() as connection, connection.transaction():
            connection.execute("select pg_advisory_xact_lock(hashtext('pitdb'), hashtext(%s))", [schema])
            connection.execute(sql.SQL("create schema if not exists {}").format(sql.Identifier(schema)))
        options = f"{self._settings.get('options', '')} -csearch_path={schema}".strip()
        return _as_url(self._settings | {"options": options}, f"postgresql+{driver}")


def scalar(connection: Connection, query: str | sql.Composed, *parameters: object) -> Any:
    row = connection.execute(query, parameters or None).fetchone()
    return row[0] if row else None


def _as_url(settings: dict[str, str], scheme: str = "postgresql") -> str:
    return f"{scheme}://?{urlencode(settings, quote_via=quote)}"


def _parsed(url: str) -> dict[str, str]:
    with suppress(psycopg.ProgrammingError):
        found = {name: str(value) for name, value in conninfo_to_dict(url).items()}
        # An unescaped password spills into the host, the port or the name, which messages do show.
        host, port, name = (found.get(part, "") for part in ("host", "port", "dbname"))
        if "@" not in host + name and not port.strip("0123456789,"):
            return found
    raise UsageError("PITDB_POSTGRES_URL must read postgresql://USER:PASSWORD@HOST/DATABASE, with @ : / % escaped.")
