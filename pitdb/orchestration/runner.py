"""Runs the jobs from the command line."""

import os
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import dagster as dg

from pitdb.contract.table import Table
from pitdb.engine.plan import steps_to_visit
from pitdb.engine.workspace import Workspace
from pitdb.errors import PitdbError
from pitdb.orchestration.analytics_asset import analytics
from pitdb.orchestration.build_job import build_job, op_name, parse_job, parse_op_name
from pitdb.orchestration.execution import BROKER_VARIABLE
from pitdb.orchestration.instance import open_instance
from pitdb.orchestration.jobs import PROMOTE, build_resources, next_build_run, promotion_run
from pitdb.orchestration.release_asset import release
from pitdb.release.promotion import awaits_promotion
from pitdb.store.home import Home

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


class Restoration(NamedTuple):
    """What a rebuild did to the release that was current."""

    restored: list[str]
    is_written_off: bool


def build(
    home: Home, *, promote: bool = True, allow_shrink: bool = False, only: Collection[Table] | None = None
) -> None:
    """Parses and builds until nothing is stale, then promotes what is new."""
    with home.build_lock(), open_instance(home) as instance:
        tried = set[str | None]()
        while request := next_build_run(workspace := Workspace(home), only):
            if request.run_key in tried:
                raise PitdbError(f"The {request.job_name} job ran but left its work undone. `pitdb ui` shows the run.")
            tried.add(request.run_key)
            if waiting := workspace.parsed.unparsed:
                _run_ops(home, instance, parse_job, sorted({parse_op_name(segment.source) for segment in waiting}))
            else:
                ops = dict.fromkeys(op_name(workspace, step) for step in steps_to_visit(workspace, only))
                _run_ops(home, instance, build_job, list(ops))
        if promote and awaits_promotion(workspace):
            _promote(workspace, instance, allow_shrink)


def rebuild(home: Home) -> Restoration:
    """Runs the `rebuild` job up to the promotion, which the caller may not want."""
    from pitdb.orchestration.rebuild_job import rebuild_job, restore_release

    with home.build_lock(), open_instance(home) as instance:
        events = _run_ops(home, instance, rebuild_job, [f"*{restore_release.name}"])
    [output] = [event for event in events if event.is_successful_output and event.step_key == restore_release.name]
    said: dict[str, Any] = {name: value.value for name, value in output.step_output_data.metadata.items()}
    return Restoration(said.get("restored", []), said.get("written off", False))


def promote_dev(home: Home, *, allow_shrink: bool = False) -> None:
    with home.build_lock(), open_instance(home) as instance:
        _promote(Workspace(home), instance, allow_shrink)


def _promote(workspace: Workspace, instance: dg.DagsterInstance, allow_shrink: bool) -> None:
    defs = dg.Definitions([release, analytics], jobs=[PROMOTE], resources=build_resources(workspace.home))
    config = promotion_run(workspace, allow_shrink=allow_shrink).run_config
    _execute(defs.resolve_job_def(PROMOTE.name), instance=instance, run_config={**config, **_QUIET})


def _run_ops(
    home: Home, instance: dg.DagsterInstance, job: dg.JobDefinition, ops: list[str]
) -> Sequence[dg.DagsterEvent]:
    if os.environ.get(BROKER_VARIABLE):
        from pitdb.orchestration.workers import run_on_workers

        return run_on_workers(home, instance, job.name, ops, _QUIET)
    return _execute(job, instance=instance, run_config=_QUIET, op_selection=ops, resources=build_resources(home))


def _execute(job: dg.JobDefinition, **arguments: Any) -> Sequence[dg.DagsterEvent]:
    try:
        return job.execute_in_process(**arguments).all_events
    except dg.Failure as failure:
        raise PitdbError(failure.description) from None
