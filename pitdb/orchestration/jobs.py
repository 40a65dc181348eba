"""The three jobs of a build, and which of them is due. The command line and the sensors run the same ones."""

from collections.abc import Collection

import dagster as dg

from pitdb.contract.table import Table
from pitdb.engine.plan import steps_to_visit
from pitdb.engine.workspace import Workspace
from pitdb.ingest.cache import parser_version
from pitdb.orchestration.analytics_asset import analytics
from pitdb.orchestration.build_job import build_job
from pitdb.orchestration.execution import executor_for_building
from pitdb.orchestration.partitions import DAYS_NAME, range_tags
from pitdb.orchestration.release_asset import release
from pitdb.orchestration.source_assets import parsed_key, raw_key
from pitdb.release.promotion import awaits_promotion, dev_tables
from pitdb.store.archive import Segment
from pitdb.store.parts import digest
from pitdb.store.releases import checksum_of

PARSE = dg.define_asset_job(
    "parse",
    dg.AssetSelection.groups("raw", "parsed"),
    description="Parses the raw files of some ingestion days.",
    executor_def=executor_for_building(),
)
PROMOTE = dg.define_asset_job(
    "promote", [release, analytics], description="Runs the gates, and promotes the dev build."
)


def next_build_run(
    workspace: Workspace, instance: dg.DagsterInstance, only: Collection[Table] | None = None
) -> dg.RunRequest | None:
    """None once the dev build is up to date. A run's key changes with its inputs."""
    if waiting := workspace.parsed.unparsed:
        return _parse_run(waiting, instance)
    if not (steps := steps_to_visit(workspace, only)):
        return None
    recipes = [workspace.recipe(step, year) for step in steps for year in workspace.stale_years(step)]
    return dg.RunRequest(job_name=build_job.name, run_key=f"build-{digest(recipes)}")


def promotion_run(workspace: Workspace, *, allow_shrink: bool = False) -> dg.RunRequest:
    return dg.RunRequest(
        job_name=PROMOTE.name,
        run_key=f"promote-{checksum_of(dev_tables(workspace))}",
        run_config={"ops": {release.op.name: {"config": {"allow_shrink": allow_shrink}}}},
    )


def next_run(workspace: Workspace, instance: dg.DagsterInstance) -> dg.RunRequest | None:
    """The next step on the way from new raw files to a release."""
    if not workspace.segments:
        return None
    return next_build_run(workspace, instance) or (promotion_run(workspace) if awaits_promotion(workspace) else None)


def _parse_run(waiting: list[Segment], instance: dg.DagsterInstance) -> dg.RunRequest:
    days = {segment.day for segment in waiting}
    instance.add_dynamic_partitions(DAYS_NAME, sorted(days))
    # A range of dynamic partitions follows the order in which they were added.
    due = [day for day in instance.get_dynamic_partitions(DAYS_NAME) if day in days]
    sources = sorted({segment.source for segment in waiting})
    return dg.RunRequest(
        job_name=PARSE.name,
        run_key=f"parse-{digest([(segment.sha256, parser_version(segment.source)) for segment in waiting])}",
        asset_selection=[key(source) for source in sources for key in (raw_key, parsed_key)],
        tags=range_tags(due[0], due[-1]),
    )
