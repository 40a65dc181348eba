"""Asset keys, groups and dependencies, read from what each step declares."""

import dagster as dg

from pitdb.contract.dataset import CAPTURES, HISTORIES, Dataset
from pitdb.contract.step import Step, System, Use
from pitdb.contract.table import Table
from pitdb.engine import catalog
from pitdb.orchestration.source_assets import parsed_key
from pitdb.sources.registry import endpoints

_SCHEMAS_APART = ("market", "text", "archive")


def table_key(table: Table) -> dg.AssetKey:
    return dg.AssetKey([table.schema_name, table.name])


def group_of(step: Step) -> str:
    """By stage, since steps hand rows back and forth between schemas, and the graph should read left to right."""
    stage, schema = step.build.__module__.split(".")[1], step.tables[0].schema_name
    if stage != "tables":
        return stage
    if any(use.input in (*System, CAPTURES) for use in step.uses):
        return "bookkeeping"
    return schema if schema in _SCHEMAS_APART else "stocks"


def dependencies(step: Step) -> list[dg.AssetDep]:
    found = {dep.asset_key: dep for use in step.uses for dep in _dependencies(step, use)}
    return list(found.values())


def _dependencies(step: Step, use: Use) -> list[dg.AssetDep]:
    everything = dg.AllPartitionMapping()
    match use.input:
        case Table() as table if step.is_partitioned and not step.yearly:
            return [dg.AssetDep(table_key(table), partition_mapping=everything)]
        case Table() as table if step.yearly and catalog.step_of(table).is_partitioned:
            window = dg.TimeWindowPartitionMapping(
                start_offset=-use.back, end_offset=use.ahead, allow_nonexistent_upstream_partitions=True
            )
            return [dg.AssetDep(table_key(table), partition_mapping=window)]
        case Table() as table:
            return [dg.AssetDep(table_key(table))]
        case Dataset() as dataset:
            return [dg.AssetDep(parsed_key(name), partition_mapping=everything) for name in _sources_of(dataset)]
        case System.LOG | System.COUNTS:
            return [dg.AssetDep(table_key(table)) for each in catalog.steps() for table in each.loads]
        case System.ID_LEDGER:
            return []


def _sources_of(dataset: Dataset) -> set[str]:
    return {
        each.provider.name
        for each in endpoints().values()
        if dataset in (*each.yields, CAPTURES) or (dataset is HISTORIES and each.symbols_of == "capture_day")
    }
