"""Asset keys, groups and dependencies, read from what each step declares."""

from functools import cache

import dagster as dg

from pitdb.contract.dataset import CAPTURES, HISTORIES, Dataset
from pitdb.contract.step import Step, System, Use
from pitdb.contract.table import Table
from pitdb.engine.catalog import built_in
from pitdb.orchestration.source_assets import parsed_key
from pitdb.sources.registry import endpoints

_SCHEMAS_APART = ("market", "text", "archive", "custom")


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
    """On every partition of each input, since each asset has its own list of them."""
    return [dg.AssetDep(key, partition_mapping=dg.AllPartitionMapping()) for key in input_keys(step)]


@cache
def input_keys(step: Step) -> list[dg.AssetKey]:
    return sorted({key for use in step.uses for key in _keys_of(use)})


def _keys_of(use: Use) -> list[dg.AssetKey]:
    match use.input:
        case Table() as table:
            return [table_key(table)]
        case Dataset() as dataset:
            return [parsed_key(source) for source in _sources_of(dataset)]
        case System.LOG | System.COUNTS:
            return [table_key(table) for step in built_in().steps for table in step.loads]
        case System.ID_LEDGER:
            return []


def _sources_of(dataset: Dataset) -> set[str]:
    return {
        endpoint.provider.name
        for endpoint in endpoints().values()
        if endpoint.can_yield(dataset)
        or dataset is CAPTURES
        or (dataset is HISTORIES and endpoint.symbols_of != "row_day")
    }
