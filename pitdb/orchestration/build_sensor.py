"""The sensor that takes new raw files to a release. When it waits, it says what for."""

from datetime import timedelta
from itertools import takewhile

import dagster as dg

from pitdb.crawl.crawler import wall_clock
from pitdb.engine.workspace import Workspace
from pitdb.errors import PitdbError
from pitdb.orchestration.build_job import build_job, parse_job
from pitdb.orchestration.graph_status import catch_up_run, list_partitions
from pitdb.orchestration.jobs import PROMOTE, next_run
from pitdb.orchestration.liveness import fail_killed_runs
from pitdb.orchestration.rebuild_job import rebuild_job
from pitdb.research.panel.user_factors import load_factors, version_of
from pitdb.store.archive import last_arrival
from pitdb.store.home import Home
from pitdb.store.parts import digest
from pitdb.store.releases import Releases

_MATERIALIZE = "__ASSET_JOB"
_BUILDING_JOBS = (parse_job.name, build_job.name, PROMOTE.name, rebuild_job.name, _MATERIALIZE)
_WORK_TAG = ".dagster/pitdb_work"  # The UI hides tags with this prefix.
_RECENT_RUNS = 30
_MOST_ATTEMPTS = 3
_PAUSE = timedelta(hours=1)


@dg.sensor(
    jobs=[parse_job, build_job, PROMOTE], minimum_interval_seconds=15, default_status=dg.DefaultSensorStatus.RUNNING
)
def stale_partitions(
    context: dg.SensorEvaluationContext, home: dg.ResourceParam[Home]
) -> dg.RunRequest | dg.SkipReason:
    """Parses new raw files, builds the years that they make stale, and promotes."""
    fail_killed_runs(instance := context.instance, home)
    recent = instance.get_run_records(limit=_RECENT_RUNS)
    builds = [record for record in recent if record.dagster_run.job_name in _BUILDING_JOBS]
    try:
        if reason := _why_busy(instance, builds):
            return dg.SkipReason(reason)
        # An idle tick reads little. What that does not show, such as a restored backup, waits for the hour.
        factors = version_of(load_factors(home.settings.factor_modules, home.path, ()))
        runs = [record.storage_id for record in builds[:1]]
        state = digest([last_arrival(home.storage), home.settings, factors, runs, f"{wall_clock():%Y%m%d%H}"])
        if context.cursor == state or (request := _due(instance, Workspace(home))) is None:
            context.update_cursor(state)
            return dg.SkipReason(_why_idle(home))
    except PitdbError as error:
        return dg.SkipReason(f"Nothing can be built: {error}")
    if reason := _why_paused(instance, builds, request):
        return dg.SkipReason(reason)
    # Dagster would never repeat a run key, not even after a kill.
    return request.with_replaced_attrs(run_key=None, tags={_WORK_TAG: request.run_key})


def _due(instance: dg.DagsterInstance, workspace: Workspace) -> dg.RunRequest | None:
    if not workspace.segments:
        return None
    if request := next_run(workspace):
        return request
    list_partitions(instance, workspace)
    return catch_up_run(instance, workspace)


def _why_busy(instance: dg.DagsterInstance, builds: list[dg.RunRecord]) -> str | None:
    for run in (record.dagster_run for record in builds if not record.dagster_run.is_finished):
        return f"Waiting for {_named(run)}, which is {run.status.value.lower().replace('_', ' ')}."
    for backfill in instance.get_backfills(limit=_RECENT_RUNS):
        if backfill.status.value == "REQUESTED":
            return f"Waiting for backfill {backfill.backfill_id} to finish."
    return None


def _why_idle(home: Home) -> str:
    if (pointer := Releases(home.storage).pointer()) is None:
        return "There are no raw files yet."
    if pointer.withdrawn:
        return f"Release {pointer.release} stays until new data arrives, as you rolled back to it."
    return f"Release {pointer.release} is up to date."


def _why_paused(instance: dg.DagsterInstance, builds: list[dg.RunRecord], request: dg.RunRequest) -> str | None:
    """Work that was interrupted is resumed at once. Work that failed would only fail again."""
    attempts = list(takewhile(lambda record: record.dagster_run.tags.get(_WORK_TAG) == request.run_key, builds))
    if not attempts or wall_clock() - attempts[0].create_timestamp > _PAUSE:
        return None
    run = attempts[0].dagster_run
    failures = [entry.dagster_event for entry in instance.all_logs(run.run_id, dg.DagsterEventType.STEP_FAILURE)]
    causes = [event.step_failure_data.user_failure_data for event in failures if event]
    if cause := next((cause.description for cause in causes if cause and cause.description), None):
        happened = f"failed: {cause.partition(chr(10))[0].rstrip('.')}"
    elif run.status == dg.DagsterRunStatus.CANCELED:
        happened = "was canceled"
    elif len(attempts) >= _MOST_ATTEMPTS:
        happened = f"left the work undone, for {len(attempts)} times in a row"
    else:
        return None
    return f"The last try, {_named(run)}, {happened}. The next is in an hour, or when the inputs change."


def _named(run: dg.DagsterRun) -> str:
    return f"run {run.run_id[:8]} ({'Materialize' if run.job_name == _MATERIALIZE else run.job_name})"
