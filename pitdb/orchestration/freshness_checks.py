"""Warnings for tables that have stopped growing. They have a job of their own, so no build waits for them."""

from collections.abc import Iterator

import dagster as dg

from pitdb.clock.instants import NEW_YORK
from pitdb.crawl.access import why_offline
from pitdb.crawl.crawler import wall_clock
from pitdb.crawl.freshness import LONGEST_SILENCE, freshness_of
from pitdb.engine.catalog import built_in
from pitdb.orchestration.lineage import table_key
from pitdb.store.home import Home

_SPECS = [
    dg.AssetCheckSpec(
        "is_fresh", asset=table_key(table), description=f"A row became public within {silence.days} days."
    )
    for name, silence in LONGEST_SILENCE.items()
    if (table := built_in().released_tables.get(name))
]


@dg.multi_asset_check(specs=_SPECS, can_subset=True)
def freshness(context: dg.AssetCheckExecutionContext, home: dg.ResourceParam[Home]) -> Iterator[dg.AssetCheckResult]:
    for check in context.selected_asset_check_keys:
        newest, is_fresh = freshness_of(home, check.asset_key.path[-1], wall_clock())
        if newest is None:  # An empty table is neither fresh nor behind, so its check is skipped.
            continue
        yield dg.AssetCheckResult(
            passed=is_fresh,
            asset_key=check.asset_key,
            check_name=check.name,
            severity=dg.AssetCheckSeverity.WARN,
            description=f"The newest row became public on {newest:%Y-%m-%d}.",
        )


FRESHNESS_CHECKS = dg.AssetSelection.checks(freshness)
CHECK_FRESHNESS = dg.define_asset_job(
    "check_freshness", FRESHNESS_CHECKS, description="Warns of released tables that have stopped growing."
)


@dg.schedule(
    "0 8 * * *", job=CHECK_FRESHNESS, execution_timezone=NEW_YORK, default_status=dg.DefaultScheduleStatus.RUNNING
)
def freshness_each_morning(home: dg.ResourceParam[Home]) -> dg.RunRequest | dg.SkipReason:
    return dg.SkipReason("This home does not update itself.") if why_offline(home.settings) else dg.RunRequest()
