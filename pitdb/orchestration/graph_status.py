"""Finds what Dagster shows as failed or unsynced although nothing is stale.

That is left by a failure whose cause was taken back, and by a change in rows that a table does not read. The cure is
to compute and check it again, so that the new status is earned.
"""

import dagster as dg

from pitdb.contract.step import Step
from pitdb.contract.years import UNDATED
from pitdb.engine.workspace import Workspace
from pitdb.orchestration.analytics_asset import analytics
from pitdb.orchestration.build_job import build_job, op_name
from pitdb.orchestration.check_events import failing_years, standing_failures
from pitdb.orchestration.jobs import promotion_run
from pitdb.orchestration.lineage import input_keys, table_key
from pitdb.orchestration.partitions import list_days, list_years, years_of, years_with_data
from pitdb.orchestration.release_asset import RELEASED_KEYS, release
from pitdb.orchestration.versions import is_unsynced, latest_events
from pitdb.store.parts import digest
from pitdb.store.releases import Releases


def list_partitions(instance: dg.DagsterInstance, workspace: Workspace) -> None:
    for source in workspace.parsed.sources:
        list_days(instance, workspace, source)
    for step in workspace.catalog.steps:
        list_years(instance, workspace, step)


def catch_up_run(instance: dg.DagsterInstance, workspace: Workspace) -> dg.RunRequest | None:
    """The run that brings the graph level with a build that is up to date, if it needs one."""
    again: dict[str, list[int]] = {}
    for step in workspace.catalog.steps:
        if years := _years_in_doubt(instance, workspace, step):
            again.setdefault(op_name(workspace, step), []).extend(years)
    if again:
        ops = {name: {"config": {"again": years}} for name, years in again.items()}
        return dg.RunRequest(f"again-{digest(again)}", {"ops": ops}, job_name=build_job.name)
    pointer = Releases(workspace.storage).pointer()
    is_behind = _is_behind(instance, release.key, RELEASED_KEYS) or _is_behind(instance, analytics.key, [release.key])
    return promotion_run(workspace) if is_behind and pointer and not pointer.withdrawn else None


def _years_in_doubt(instance: dg.DagsterInstance, workspace: Workspace, step: Step) -> list[int]:
    failures = standing_failures(instance, workspace.as_configured(step))
    years = {year for failure in failures.values() for year in failing_years(failure)}
    key = table_key(step.tables[0])
    if not step.is_partitioned:
        return [UNDATED] if years or _is_behind(instance, key, input_keys(step)) else []
    partitions = [str(year) for year in years_with_data(workspace, step)]
    statuses = instance.get_status_by_partition(key, partitions, years_of(step)) or {}
    years |= {int(year) for year, status in statuses.items() if status and status.value == "FAILED"}
    return [UNDATED] if years and not step.yearly else sorted(years)


def _is_behind(instance: dg.DagsterInstance, key: dg.AssetKey, inputs: list[dg.AssetKey]) -> bool:
    """Whether an asset without partitions is unsynced, or the last run that planned it did not make it."""
    for record in instance.get_asset_records([key]):
        event = record.asset_entry.last_materialization_record
        if event is None or event.run_id != record.asset_entry.last_run_id:
            return True
        return bool(inputs) and is_unsynced(event, latest_events(instance, inputs).values())
    return False
