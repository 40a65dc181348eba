"""Where the steps of parsing and building run: in the run's own process, or on workers."""

import os
from typing import Any

import dagster as dg

from pitdb.store.extras import needing

BROKER_VARIABLE = "PITDB_CELERY_URL"
WORKER_VARIABLE = "PITDB_IS_WORKER"


def executor_for_building() -> dg.ExecutorDefinition:
    if not os.environ.get(BROKER_VARIABLE):
        return dg.in_process_executor
    with needing("celery", BROKER_VARIABLE):
        from pitdb.orchestration.workers import EXECUTOR
    return EXECUTOR


def selection_of(request: dg.RunRequest) -> dict[str, Any]:
    """The arguments of a job's `get_subset`."""
    return {
        "asset_selection": frozenset(request.asset_selection or ()) or None,
        "asset_check_selection": frozenset(request.asset_check_keys or ()) or None,
    }


def is_worker() -> bool:
    return WORKER_VARIABLE in os.environ
