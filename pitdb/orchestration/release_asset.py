"""The last asset: the gates, and the promotion."""

import dagster as dg

from pitdb.engine import catalog
from pitdb.engine.workspace import Workspace
from pitdb.orchestration.lineage import table_key
from pitdb.orchestration.resources import explained
from pitdb.progress import progress
from pitdb.release.promotion import promote


class PromotionConfig(dg.Config):
    allow_shrink: bool = False


@dg.asset(
    key=["release", "current"],
    deps=[table_key(table) for table in catalog.released_tables().values()],
    group_name="release",
    kinds={"parquet"},
)
def release(config: PromotionConfig, workspace: dg.ResourceParam[Workspace]) -> dg.MaterializeResult[None]:
    """The immutable release that readers see. It changes only when the dev build passes every gate."""
    progress.info("Running the gates")
    with explained():
        current = promote(workspace.home, allow_shrink=config.allow_shrink)
    return dg.MaterializeResult(metadata={"release": current.id, "checksum": current.checksum})
