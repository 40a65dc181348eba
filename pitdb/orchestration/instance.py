"""The Dagster instance of a home, which the command line and the UI share: in SQLite, or in the team's PostgreSQL."""

import os
from pathlib import Path

import dagster as dg
from dagster._core.instance.ref import InstanceRef

from pitdb.orchestration.event_log import PooledEventLog
from pitdb.shipped import shipped
from pitdb.store.home import Home
from pitdb.store.sqlite_files import discard_damaged_history
from pitdb.store.storage import LocalStorage

# The URL may hold a password, so the settings only name a variable.
_URL_VARIABLE = "PITDB_DAGSTER_POSTGRES_URL"
_ON_POSTGRES = f"""
storage:
  postgres:
    postgres_url:
      env: {_URL_VARIABLE}
"""


def instance_folder(home: Home) -> Path:
    """Also sets the variable that the folder's settings name, for this process and those that it starts."""
    name, settings = "dagster", shipped("dagster.yaml").read_bytes()
    if home.postgres:
        # With psycopg 3, Dagster fails at every NOTIFY.
        os.environ[_URL_VARIABLE] = home.postgres.url_for_sqlalchemy("psycopg2", schema="dagster")
        name, settings = "dagster-postgres", settings + _ON_POSTGRES.encode()
    if not (home.path / name / "dagster.yaml").exists():
        LocalStorage(home.path).put(f"{name}/dagster.yaml", settings)
    discard_damaged_history(home)
    return home.path / name


def open_instance(home: Home) -> dg.DagsterInstance:
    folder = instance_folder(home)
    event_log = {
        "module": PooledEventLog.__module__,
        "class": PooledEventLog.__name__,
        "config": {"base_dir": str(folder / "history" / "runs")},
    }
    overrides = {} if home.postgres else {"event_log_storage": event_log}
    return dg.DagsterInstance.from_ref(InstanceRef.from_dir(str(folder), overrides=overrides))
