"""Runs the jobs from the command line."""

import os
from collections.abc import Collection
from typing import Any

import dagster as dg

from pitdb.contract.table import Table
from pitdb.engine.plan import steps_to_visit
from pitdb.engine.workspace import Workspace
from pitdb.errors import PitdbError
from pitdb.orchestration.definitions import definitions
from pitdb.orchestration.execution import BROKER_VARIABLE
from pitdb.orchestration.instance import open_instance
from pitdb.orchestration.jobs import next_build_run, promotion_run
from pitdb.release.promotion import awaits_promotion
from pitdb.store.home import Home

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


def build(
    home: Home, *, promote: bool = True, allow_shrink: bool = False, only: Collection[Table] | None = None
) -> None:
    """Parses and builds until nothing is stale, then promotes what is new."""
    with home.build_lock(), open_instance(home) as instance:
        defs, tried = definitions(home), set[str | None]()
        while request := next_build_run(workspace := Workspace(home), instance, only):
            if request.run_key in tried:
                raise PitdbError(f"The {request.job_name} job ran but left its work undone. `pitdb ui` shows the run.")
            tried.add(request.run_key)
            ops = [] if request.asset_selection else [step.name for step in steps_to_visit(workspace, only)]
            subset = {"asset_selection": frozenset(request.asset_selection or ()) or None, "op_selection": ops or None}
            if os.environ.get(BROKER_VARIABLE):
                from pitdb.orchestration.workers import run_on_workers

                run_on_workers(home, instance, request, subset, _QUIET)
            else:
                execute(defs, instance, request, subset)
        if promote and awaits_promotion(workspace):
            execute(defs, instance, promotion_run(workspace, allow_shrink=allow_shrink))


def promote_dev(home: Home, *, allow_shrink: bool = False) -> None:
    with home.build_lock(), open_instance(home) as instance:
        execute(definitions(home), instance, promotion_run(Workspace(home), allow_shrink=allow_shrink))


def execute(
    defs: dg.Definitions, instance: dg.DagsterInstance, request: dg.RunRequest, subset: dict[str, Any] | None = None
) -> None:
    job = defs.resolve_job_def(str(request.job_name)).get_subset(**subset or {})
    try:
        job.execute_in_process(instance=instance, run_config={**request.run_config, **_QUIET}, tags=request.tags)
    except dg.Failure as failure:
        raise PitdbError(failure.description) from None
