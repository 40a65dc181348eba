"""The Dagster instance of a home, which the command line and the UI share: in SQLite, or in the team's PostgreSQL."""

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import dagster as dg
import sqlalchemy as sa

from pitdb.orchestration.execution import BROKER_VARIABLE
from pitdb.shipped import shipped
from pitdb.store.home import Home
from pitdb.store.sqlite_files import discard_damaged_history
from pitdb.store.storage import BUCKET_SCHEME, LocalStorage

# The URL may hold a password, so the settings only name a variable.
_URL_VARIABLE = "PITDB_DAGSTER_POSTGRES_URL"
_ON_POSTGRES = f"""\
storage:
  postgres:
    postgres_url:
      env: {_URL_VARIABLE}
"""
_BUCKET_VARIABLE, _PREFIX_VARIABLE = "PITDB_DAGSTER_LOG_BUCKET", "PITDB_DAGSTER_LOG_PREFIX"
_LOGS_IN_THE_BUCKET = f"""\
compute_logs:
  module: dagster_aws.s3.compute_log_manager
  class: S3ComputeLogManager
  config:
    bucket:
      env: {_BUCKET_VARIABLE}
    prefix:
      env: {_PREFIX_VARIABLE}
    skip_empty_files: true
"""
_SECTION_NAME = re.compile(r"^(\w+):", re.MULTILINE)
_RIVAL_SECTIONS = {"run_queue": {"run_coordinator", "concurrency"}}


def instance_folder(home: Home) -> Path:
    """The folder with the instance's settings. Also sets the variables that they name, for child processes too."""
    name, sections = "dagster", shipped("dagster.yaml").read_text().split("\n\n")
    if home.postgres:
        # With psycopg 3, Dagster fails at every NOTIFY.
        os.environ[_URL_VARIABLE] = home.postgres.url_for_sqlalchemy("psycopg2", schema="dagster")
        name, sections = "dagster-postgres", [*sections, _ON_POSTGRES]
    if home.postgres and home.settings.storage and os.environ.get(BROKER_VARIABLE):
        bucket, _, prefix = home.storage.locate("logs").removeprefix(BUCKET_SCHEME).partition("/")
        os.environ.update({_BUCKET_VARIABLE: bucket, _PREFIX_VARIABLE: prefix})
        name, sections = "dagster-workers", [_LOGS_IN_THE_BUCKET, *sections]
    path = home.path / name / "dagster.yaml"
    written = path.read_text() if path.exists() else ""
    if (settings := _completed(written, sections)) != written:
        LocalStorage(home.path).put(f"{name}/dagster.yaml", settings.encode())
    discard_damaged_history(home)
    return path.parent


@contextmanager
def open_instance(home: Home) -> Iterator[dg.DagsterInstance]:
    folder = instance_folder(home)
    with _kept_open(folder), dg.DagsterInstance.from_config(str(folder)) as instance:
        yield instance


def _completed(settings: str, sections: list[str]) -> str:
    """The settings with the sections that they lack. Those that they have may be the user's own, and stay."""
    for section in sections:
        [name] = _SECTION_NAME.findall(section)
        if {name, *_RIVAL_SECTIONS.get(name, ())}.isdisjoint(_SECTION_NAME.findall(settings)):
            settings = f"{settings.rstrip()}\n\n{section.strip()}\n".lstrip()
    return settings


@contextmanager
def _kept_open(folder: Path) -> Iterator[None]:
    """Keeps the folder's SQLite files open, which spares each event a checkpoint and its waits for the disk.

    Dagster connects anew for every statement, and the last connection to close empties the write-ahead log.
    """
    kept: set[str] = set()

    def on_connect(connection: object, _: object) -> None:
        if not isinstance(connection, sqlite3.Connection):
            return
        path = connection.execute("pragma database_list").fetchone()[2]
        if not Path(path).is_relative_to(folder) or connection.execute("pragma journal_mode").fetchone()[0] != "wal":
            return
        connection.execute("pragma synchronous = normal")  # A power cut can lose only the newest events.
        if path not in kept:
            kept.add(path)
            keeper = keepers.enter_context(closing(sqlite3.connect(path, check_same_thread=False)))
            keeper.execute("pragma schema_version").fetchall()

    with ExitStack() as keepers:
        sa.event.listen(sa.Pool, "connect", on_connect)
        keepers.callback(sa.event.remove, sa.Pool, "connect", on_connect)
        yield
