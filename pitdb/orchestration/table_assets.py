"""An asset for each declared table, with a blocking check for each part of its contract."""

from collections.abc import Iterator
from datetime import MAXYEAR

import dagster as dg
import polars as pl

from pitdb.contract.step import Step
from pitdb.contract.table import Table
from pitdb.contract.years import UNDATED
from pitdb.engine.checks import Violation, checks_of
from pitdb.engine.materialize import materialize
from pitdb.engine.workspace import Workspace
from pitdb.orchestration.extract_summary import extract_summary
from pitdb.orchestration.lineage import dependencies, group_of, table_key
from pitdb.orchestration.markdown import as_markdown
from pitdb.orchestration.partitions import YEARS
from pitdb.orchestration.resources import explained

_MOST_VIOLATIONS_NAMED = 5


def step_assets(step: Step) -> dg.AssetsDefinition:
    @dg.multi_asset(
        name=step.name,
        specs=[_spec(step, table) for table in step.tables],
        check_specs=[
            dg.AssetCheckSpec(name, asset=table_key(table), description=description, blocking=True)
            for table in step.tables
            for name, description in checks_of(step, table).items()
        ],
        backfill_policy=dg.BackfillPolicy.single_run() if step.yearly else None,
    )
    def assets(
        context: dg.AssetExecutionContext, workspace: dg.ResourceParam[Workspace]
    ) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
        with explained():
            outcome = materialize(workspace, step, _years(context) if step.yearly else None)
        for table in () if outcome.violations else step.tables:
            yield _materialization(context, workspace, step, table, outcome.years)
        for table in step.tables:
            for name in checks_of(step, table):
                yield _check_result(table, name, outcome.violations)
        if outcome.violations:
            raise dg.Failure(_explanation(outcome.violations), allow_retries=False)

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
        partitions_def=YEARS if step.yearly else None,
        metadata={"dagster/column_schema": dg.TableSchema(columns)},
    )


def _years(context: dg.AssetExecutionContext) -> range:
    """The newest partition also takes any later year, as the first takes the earlier ones."""
    keys = context.partition_key_range
    return range(int(keys.start), MAXYEAR if keys.end == YEARS.get_last_partition_key() else int(keys.end) + 1)


def _materialization(
    context: dg.AssetExecutionContext, workspace: Workspace, step: Step, table: Table, rebuilt: list[int]
) -> dg.MaterializeResult[None]:
    built = workspace.dev.built(step)
    rows = {year: sum(part.rows for part in each.parts.get(table.name, ())) for year, each in built.items()}
    for year in context.partition_keys if step.yearly else ():
        metadata = {"dagster/partition_row_count": rows.get(int(year), 0), "rebuilt": int(year) in rebuilt}
        context.add_asset_metadata(metadata, asset_key=table_key(table), partition_key=year)
    summary = extract_summary(table, workspace.dev.scan(table)) if table.schema_name == "research" else {}
    return dg.MaterializeResult(
        asset_key=table_key(table), metadata={"dagster/row_count": sum(rows.values()), **summary}
    )


def _check_result(table: Table, name: str, violations: list[Violation]) -> dg.AssetCheckResult:
    own = [each for each in violations if each.table.name == table.name and each.check == name]
    if not own:
        return dg.AssetCheckResult(passed=True, asset_key=table_key(table), check_name=name)
    return dg.AssetCheckResult(
        passed=False,
        asset_key=table_key(table),
        check_name=name,
        description=str(own[0]),
        metadata={
            "failing years": sorted({each.year for each in own} - {UNDATED}),
            "offending rows": as_markdown(own[0].sample),
        },
    )


def _explanation(violations: list[Violation]) -> str:
    with pl.Config(tbl_cols=-1, tbl_hide_dataframe_shape=True, tbl_hide_column_data_types=True, tbl_width_chars=200):
        return "\n".join([*map(str, violations[:_MOST_VIOLATIONS_NAMED]), str(violations[0].sample.head(5))])
