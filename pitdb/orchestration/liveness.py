"""Tells a run that is alive from one that was killed, which Dagster's local launcher would show as started for ever.

A run holds a lock of its own, which dies with its process.
"""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import dagster as dg
from filelock import FileLock, Timeout

from pitdb.store.home import Home

RESUMED_IF_KILLED = {
    "dagster/max_retries": "2",
    "dagster/retry_strategy": "ALL_STEPS",
    "dagster/retry_on_asset_or_op_failure": "false",
}
"""Run tags for a job that no sensor would ask for again."""

_SECONDS_TO_TAKE_THE_LOCK = 20
_SECONDS_TO_REPORT_THE_END = 2
_held: set[str] = set()


@contextmanager
def alive(home: Home, run_id: str | None) -> Iterator[None]:
    """Holds the run's lock, unless another of its resources does."""
    with ExitStack() as held:
        if run_id and run_id not in _held:
            _held.add(run_id)
            held.callback(_held.remove, run_id)
            if home.postgres:
                held.enter_context(home.postgres.lock(f"run {run_id}", waiting="Starting"))
            else:
                held.callback(_path(home, run_id).unlink, missing_ok=True)
                held.enter_context(FileLock(_path(home, run_id)))
        yield


def fail_killed_runs(instance: dg.DagsterInstance, home: Home) -> None:
    for record in instance.get_run_records(dg.RunsFilter(statuses=[dg.DagsterRunStatus.STARTED])):
        run_id = record.dagster_run.run_id
        if time.time() - (record.start_time or 0) < _SECONDS_TO_TAKE_THE_LOCK or _is_alive(home, run_id):
            continue
        time.sleep(_SECONDS_TO_REPORT_THE_END)
        if (run := instance.get_run_by_id(run_id)) and not run.is_finished and not _is_alive(home, run_id):
            instance.report_run_failed(run, "The run's process is gone: it was killed, or its machine stopped.")
            _path(home, run_id).unlink(missing_ok=True)


def _is_alive(home: Home, run_id: str) -> bool:
    if home.postgres:
        return home.postgres.is_locked(f"run {run_id}")
    with suppress(Timeout), FileLock(_path(home, run_id), blocking=False):
        return False
    return True


def _path(home: Home, run_id: str) -> Path:
    return home.path / "dagster" / f"{run_id}.lock"
