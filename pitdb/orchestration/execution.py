"""Where the steps of parsing and building run: in the run's own process, or on workers."""

import os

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


def is_worker() -> bool:
    return WORKER_VARIABLE in os.environ
