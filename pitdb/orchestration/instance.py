"""The Dagster instance of a home, which the command line and the UI share."""

import shutil
from pathlib import Path

import dagster as dg

from pitdb.shipped import shipped
from pitdb.store.home import Home


def instance_folder(home: Home) -> Path:
    folder = home.path / "dagster"
    if not (folder / "dagster.yaml").exists():
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(shipped("dagster.yaml"), folder / "dagster.yaml")
    return folder


def open_instance(home: Home) -> dg.DagsterInstance:
    return dg.DagsterInstance.from_config(str(instance_folder(home)))
