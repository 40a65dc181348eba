"""An asset for each table, which a Materialize recomputes, with a blocking check for each part of its contract."""

from collections.abc import Iterator
from datetime import MAXYEAR

import dagster as dg

from pitdb.contract.step import Step
from pitdb.contract.table import Table
from pitdb.engine.checks import checks_of
from pitdb.engine.materialize import materialize
from pitdb.engine.workspace import Workspace
from pitdb.orchestration.lineage import dependencies, group_of, table_key
from pitdb.orchestration.partitions import YEARS
from pitdb.orchestration.resources import explained
from pitdb.orchestration.step_events import check_results, require_passed, rows_by_partition, table_metadata


def step_assets(step: Step) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=f"materialize_{step.name}",
        specs=[_spec(step, table) for table in step.tables],
        check_specs=[
            dg.AssetCheckSpec(name, asset=table_key(table), description=description, blocking=True)
            for table in step.tables
            for name, description in checks_of(step, table).items()
        ],
        backfill_policy=dg.BackfillPolicy.single_run() if step.is_partitioned else None,
    )
    def assets(
        context: dg.AssetExecutionContext, workspace: dg.ResourceParam[Workspace]
    ) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
        with explained():
            outcome = materialize(workspace, step, _years(context) if step.yearly else None, afresh=True)
        for table in () if outcome.violations else step.tables:
            rows = rows_by_partition(workspace, table)
            for key in context.partition_keys if step.is_partitioned else ():
                context.add_asset_metadata({"dagster/partition_row_count": rows[key]}, table_key(table), key)
            yield dg.MaterializeResult(asset_key=table_key(table), metadata=table_metadata(workspace, table))
        yield from check_results(step, outcome)
        require_passed(outcome.violations)

    return assets


def _spec(step: Step, table: Table) -> dg.AssetSpec:
    columns = [
        dg.TableColumn(
            each.name,
            str(table.schema[each.name].base_type()),
            each.description,
            dg.TableColumnConstraints(nullable=each.nullable),
        )
        for each in table.columns
    ]
    return dg.AssetSpec(
        table_key(table),
        deps=dependencies(step),
        description=table.description,
        group_name=group_of(step),
        kinds={"polars", "parquet"},
        partitions_def=YEARS if step.is_partitioned else None,
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
    )


def _years(context: dg.AssetExecutionContext) -> range:
    """The newest partition also takes any later year, as the first takes the earlier ones."""
    keys = context.partition_key_range
    return range(int(keys.start), MAXYEAR if keys.end == YEARS.get_last_partition_key() else int(keys.end) + 1)
