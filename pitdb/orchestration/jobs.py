"""Which job of a build is due. The command line and the sensors run the same ones."""

from collections.abc import Collection
from typing import Any

import dagster as dg

from pitdb.contract.table import Table
from pitdb.engine.plan import steps_to_visit
from pitdb.engine.workspace import Workspace
from pitdb.ingest.cache import parser_version
from pitdb.orchestration.analytics_asset import analytics, duckdb_resource
from pitdb.orchestration.build_job import build_job, parse_job
from pitdb.orchestration.release_asset import release
from pitdb.orchestration.resources import WorkspaceResource
from pitdb.release.dev_tables import dev_tables
from pitdb.release.promotion import awaits_promotion
from pitdb.store.home import Home
from pitdb.store.parts import digest
from pitdb.store.releases import checksum_of

PROMOTE = dg.define_asset_job(
    "promote", [release, analytics], description="Runs the gates, and promotes the dev build."
)


def build_resources(home: Home) -> dict[str, Any]:
    return {"duckdb": duckdb_resource(home), "workspace": WorkspaceResource(home=str(home.path))}


def next_build_run(workspace: Workspace, only: Collection[Table] | None = None) -> dg.RunRequest | None:
    """The run that the dev build needs next, if any. Its key changes with its inputs."""
    if waiting := workspace.parsed.unparsed:
        inputs = [(segment.sha256, parser_version(segment.source)) for segment in waiting]
        return dg.RunRequest(job_name=parse_job.name, run_key=f"parse-{digest(inputs)}")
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


def next_run(workspace: Workspace) -> dg.RunRequest | None:
    """The next step on the way from new raw files to a release."""
    return next_build_run(workspace) or (promotion_run(workspace) if awaits_promotion(workspace) else None)
