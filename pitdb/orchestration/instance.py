"""The Dagster instance of a home, which the command line and the UI share: in SQLite, or in the team's PostgreSQL."""

import os
import re
from pathlib import Path

import dagster as dg

from pitdb.orchestration.event_log import ConnectedEventLog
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


def open_instance(home: Home) -> dg.DagsterInstance:
    folder, overrides = instance_folder(home), {}
    if not any(name.endswith("storage") for name in _SECTION_NAME.findall((folder / "dagster.yaml").read_text())):
        kind = {"module": ConnectedEventLog.__module__, "class": ConnectedEventLog.__name__}
        overrides["event_log_storage"] = kind | {"config": {"base_dir": str(folder / "history" / "runs")}}
    instance = dg.DagsterInstance.local_temp(str(folder), overrides)
    if home.postgres:  # Or Dagster would log in anew for each statement.
        instance.optimize_for_webserver(statement_timeout=0, pool_recycle=60, max_overflow=20)
    return instance


def _completed(settings: str, sections: list[str]) -> str:
    """The settings with the sections that they lack. Those that they have may be the user's own, and stay."""
    for section in sections:
        [name] = _SECTION_NAME.findall(section)
        if {name, *_RIVAL_SECTIONS.get(name, ())}.isdisjoint(_SECTION_NAME.findall(settings)):
            settings = f"{settings.rstrip()}\n\n{section.strip()}\n".lstrip()
    return settings
