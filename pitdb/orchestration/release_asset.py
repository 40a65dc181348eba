"""The last asset: the gates, and the promotion."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from pitdb.engine.catalog import built_in
from pitdb.engine.workspace import Workspace
from pitdb.orchestration.build_job import build_step
from pitdb.orchestration.lineage import table_key
from pitdb.orchestration.resources import explained
from pitdb.progress import progress
from pitdb.release.promotion import promote
from pitdb.store.home import Home
from pitdb.store.releases import Releases

RELEASED_KEYS = [table_key(table) for table in built_in().released_tables.values()]


class PromotionConfig(dg.Config):
    allow_shrink: bool = False


@dg.asset(key=["release", "current"], deps=RELEASED_KEYS, group_name="release", kinds={"parquet"})
def release(
    context: dg.AssetExecutionContext, config: PromotionConfig, workspace: dg.ResourceParam[Workspace]
) -> Iterator[object]:
    """The immutable release that readers see. It changes only when the dev build passes every gate."""
    if "dagster/backfill" in context.run.tags:
        # A backfill knows only the years that had data when it was launched.
        for step in filter(workspace.stale_years, workspace.catalog.steps):
            yield from build_step(context.instance, workspace, step)
    metadata = run_gates_and_promote(workspace.home, config)
    yield dg.MaterializeResult(metadata=metadata, data_version=dg.DataVersion(metadata["checksum"]))


def run_gates_and_promote(home: Home, config: PromotionConfig) -> dict[str, Any]:
    """What to show of the release that is current afterwards."""
    progress.info("Running the gates")
    with explained():
        before = Releases(home.storage).pointer()
        current = promote(home, allow_shrink=config.allow_shrink)
    stays = before and before.release == current.id
    outcome = f"Every checksum matches. Release {current.id} stays." if stays else f"Promoted release {current.id}."
    return {"outcome": outcome, "release": current.id, "checksum": current.checksum}
