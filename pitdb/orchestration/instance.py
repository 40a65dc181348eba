"""The Dagster instance of a home, which the command line and the UI share."""

import shutil
from pathlib import Path

import dagster as dg
from dagster._core.instance.ref import InstanceRef

from pitdb.orchestration.event_log import PooledEventLog
from pitdb.shipped import shipped
from pitdb.store.home import Home


def instance_folder(home: Home) -> Path:
    folder = home.path / "dagster"
    if not (folder / "dagster.yaml").exists():
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(shipped("dagster.yaml"), folder / "dagster.yaml")
    return folder


def open_instance(home: Home) -> dg.DagsterInstance:
    folder = instance_folder(home)
    event_log = {
        "module": PooledEventLog.__module__,
        "class": PooledEventLog.__name__,
        "config": {"base_dir": str(folder / "history" / "runs")},
    }
    return dg.DagsterInstance.from_ref(InstanceRef.from_dir(str(folder), overrides={"event_log_storage": event_log}))
