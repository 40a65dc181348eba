"""Everything that Dagster is given."""

import dagster as dg

from pitdb.build import catalog
from pitdb.orchestration.jobs import BUILD, PARSE, PROMOTE
from pitdb.orchestration.release_asset import release
from pitdb.orchestration.resources import WorkspaceResource
from pitdb.orchestration.source_assets import source_assets
from pitdb.orchestration.table_assets import step_assets
from pitdb.sources.registry import providers
from pitdb.store.home import Home


def definitions(home: Home | None = None) -> dg.Definitions:
    home = home or Home()
    return dg.Definitions(
        assets=[
            *(asset for provider in providers().values() for asset in source_assets(provider)),
            *(step_assets(step) for step in catalog.steps()),
            release,
        ],
        jobs=[PARSE, BUILD, PROMOTE],
        resources={"workspace": WorkspaceResource(home=str(home.path))},
        executor=dg.in_process_executor,
    )
