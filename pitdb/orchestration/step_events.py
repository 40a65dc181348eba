"""Tells Dagster which files a step computed."""

from collections.abc import Iterable, Iterator
from typing import Any

import dagster as dg

from pitdb.contract.step import Step
from pitdb.contract.table import Table
from pitdb.engine.workspace import Workspace
from pitdb.orchestration.lineage import input_keys, table_key
from pitdb.orchestration.previews import column_schema, coverage, preview
from pitdb.orchestration.versions import DATA_VERSION, data_version, ignoring_new_partitions, provenance


def materializations(
    instance: dg.DagsterInstance, workspace: Workspace, step: Step, years: Iterable[int]
) -> Iterator[dg.AssetMaterialization]:
    """An event for each of the step's tables: for each of the years, if it has partitions."""
    configured = workspace.as_configured(step)
    tags = provenance(instance, workspace.code_version(step), input_keys(configured)) | year_tags(configured)
    partitions = sorted(years) if step.is_partitioned else [None]
    for table in step.tables:
        for year in partitions:
            yield dg.AssetMaterialization(
                table_key(table),
                partition=None if year is None else str(year),
                metadata=table_metadata(workspace, step, table, year),
                tags=tags | {DATA_VERSION: table_version(workspace, table)},
            )


def year_tags(step: Step) -> dict[str, str]:
    return ignoring_new_partitions(input_keys(step)) if step.is_partitioned else {}


def table_version(workspace: Workspace, table: Table) -> str:
    return data_version([part.sha256 for part in workspace.dev.parts(table)])


def table_metadata(workspace: Workspace, step: Step, table: Table, year: int | None) -> dict[str, Any]:
    """The table's row count, and a look at that year's rows, or at any."""
    parts = workspace.dev.parts(table)
    shown = [part for part in parts if year in (None, part.year)]
    metadata: dict[str, Any] = {"dagster/row_count": sum(part.rows for part in parts)}
    if year is not None:
        metadata["dagster/partition_row_count"] = sum(part.rows for part in shown)
    configured = workspace.as_configured(step).tables[step.tables.index(table)]
    if len(configured.columns) != len(table.columns):
        metadata["dagster/column_schema"] = column_schema(configured)
    if shown:
        rows = workspace.dev.scan(table, shown[-1:])
        metadata["preview"] = preview(configured, rows)
        metadata |= coverage(configured, rows) if table.schema_name == "research" else {}
    return metadata
