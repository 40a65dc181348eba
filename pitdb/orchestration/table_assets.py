"""An asset for each table, which a Materialize recomputes, with a blocking check for each part of its contract."""

from collections.abc import Iterator

import dagster as dg

from pitdb.contract.step import Step
from pitdb.contract.table import Table
from pitdb.engine.checks import checks_of
from pitdb.engine.materialize import materialize
from pitdb.engine.workspace import Workspace, code_version_of
from pitdb.errors import PitdbError
from pitdb.orchestration.check_events import evaluations, require_passed
from pitdb.orchestration.lineage import dependencies, group_of, table_key
from pitdb.orchestration.partitions import years_of
from pitdb.orchestration.previews import column_schema
from pitdb.orchestration.resources import explained
from pitdb.orchestration.step_events import materializations, table_metadata, table_version, year_tags
from pitdb.release.reproduction import restore
from pitdb.store.releases import Releases


def step_assets(step: Step, configured: Step | None = None) -> dg.AssetsDefinition:
    """The step's assets. They show the columns and version of `configured`: the step as a home's settings extend it."""
    shown = configured or step
    checks = [
        dg.AssetCheckSpec(name, asset=table_key(table), description=description, blocking=True)
        for table in shown.tables
        for name, description in checks_of(shown, table).items()
    ]

    @dg.multi_asset(
        name=f"materialize_{step.name}",
        specs=[_spec(shown, table) for table in shown.tables],
        check_specs=checks,
        backfill_policy=dg.BackfillPolicy.single_run() if step.is_partitioned else None,
    )
    def assets(context: dg.AssetExecutionContext, workspace: dg.ResourceParam[Workspace]) -> Iterator[object]:
        years = [int(key) for key in context.partition_keys] if step.is_partitioned else []
        with explained():
            _require_inputs(workspace, step, years)
            outcome = materialize(workspace, step, years if step.yearly else None, afresh=True)
            _restore_released_files(workspace, step)
        if not outcome.violations:
            yield from (_result(context, workspace, step, table, years) for table in step.tables)
        elif outcome.years:
            yield from materializations(context.instance, workspace, step, outcome.years)
        yield from evaluations(context.instance, workspace, step, outcome)
        require_passed(outcome.violations)
        # A check that had no rows gives no result, but what follows waits for its output.
        yield from (dg.Output(None, check.get_python_identifier()) for check in checks)

    return assets


def _spec(step: Step, table: Table) -> dg.AssetSpec:
    return dg.AssetSpec(
        table_key(table),
        deps=dependencies(step),
        description=table.description,
        group_name=group_of(step),
        kinds={"polars", "parquet"},
        code_version=code_version_of(step),
        partitions_def=years_of(step) if step.is_partitioned else None,
        metadata={"dagster/column_schema": column_schema(table)},
    )


def _result(
    context: dg.AssetExecutionContext, workspace: Workspace, step: Step, table: Table, years: list[int]
) -> dg.MaterializeResult[None]:
    for year in years:
        context.add_asset_metadata(table_metadata(workspace, step, table, year), table_key(table), str(year))
    return dg.MaterializeResult(
        asset_key=table_key(table),
        metadata=None if years else table_metadata(workspace, step, table, None),
        data_version=dg.DataVersion(table_version(workspace, table)),
        tags=year_tags(workspace.as_configured(step)),
    )


def _require_inputs(workspace: Workspace, step: Step, years: list[int]) -> None:
    """A year whose inputs are lost must not pass for one that has no rows."""
    if not step.yearly or set(years) <= set(workspace.years(step)):
        return
    if workspace.parsed.unparsed or any(map(workspace.stale_years, workspace.catalog.upstream_of(step))):
        raise PitdbError(f"The inputs of {step.name} are not built. Materialize them too, or launch `rebuild`.")


def _restore_released_files(workspace: Workspace, step: Step) -> None:
    if release := Releases(workspace.storage).current():
        held = release.tables | release.work
        own = [part for table in step.tables if table.name in held for part in held[table.name].parts]
        restore(workspace.storage, own, workspace)
