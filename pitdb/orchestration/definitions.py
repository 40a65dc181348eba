"""Everything that Dagster is given."""

import dagster as dg

from pitdb.contract.step import Step
from pitdb.crawl.access import accesses
from pitdb.engine.catalog import built_in
from pitdb.engine.workspace import Workspace
from pitdb.errors import PitdbError
from pitdb.orchestration.analytics_asset import analytics
from pitdb.orchestration.build_job import build_job, parse_job
from pitdb.orchestration.build_sensor import stale_partitions
from pitdb.orchestration.crawl_jobs import crawl_filers, crawl_follow_ups, crawl_job, crawl_schedule
from pitdb.orchestration.freshness_checks import CHECK_FRESHNESS, freshness, freshness_each_morning
from pitdb.orchestration.inbox_job import inbox, inbox_job
from pitdb.orchestration.jobs import PROMOTE, build_resources
from pitdb.orchestration.rebuild_job import rebuild_job
from pitdb.orchestration.release_asset import release
from pitdb.orchestration.resources import HomeResource
from pitdb.orchestration.sensors import SENSORS
from pitdb.orchestration.source_assets import source_assets
from pitdb.orchestration.table_assets import step_assets
from pitdb.settings import Settings
from pitdb.sources.registry import providers
from pitdb.store.home import Home


def definitions(home: Home | None = None) -> dg.Definitions:
    home = home or Home()
    crawls = {access.provider: crawl_job(access.provider) for access in accesses(Settings(), keys={}).values()}
    builds = (parse_job, build_job, PROMOTE, rebuild_job)
    return dg.Definitions(
        assets=[
            *(asset for provider in providers().values() for asset in source_assets(provider)),
            *_table_assets(home),
            release,
            analytics,
        ],
        asset_checks=[freshness],
        jobs=[*builds, CHECK_FRESHNESS, *crawls.values(), crawl_filers, crawl_follow_ups, inbox_job],
        schedules=[*(crawl_schedule(provider, job) for provider, job in crawls.items()), freshness_each_morning],
        sensors=[stale_partitions, inbox, *SENSORS],
        resources={**build_resources(home), "home": HomeResource(path=str(home.path))},
        executor=dg.in_process_executor,
    )


def _table_assets(home: Home) -> list[dg.AssetsDefinition]:
    """The assets with the user's tables and factors. A fault must not take the UI down: the sensor names it."""
    try:
        workspace = Workspace(home)
        steps = workspace.catalog.steps
    except PitdbError:
        return [step_assets(step) for step in built_in().steps]
    return [step_assets(step, _configured(workspace, step)) for step in steps]


def _configured(workspace: Workspace, step: Step) -> Step:
    try:
        return workspace.as_configured(step)
    except PitdbError:
        return step
