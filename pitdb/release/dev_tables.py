"""The dev build's tables, as a release describes them."""

from pitdb.contract.table import Table
from pitdb.contract.years import UNDATED
from pitdb.engine.dev import TABLES
from pitdb.engine.workspace import Workspace
from pitdb.store.parts import write_part
from pitdb.store.releases import ReleasedColumn, ReleasedTable


def dev_tables(workspace: Workspace) -> dict[str, ReleasedTable]:
    return {name: _described(workspace, table) for name, table in workspace.catalog.released_tables.items()}


def work_tables(workspace: Workspace) -> dict[str, ReleasedTable]:
    return {name: _described(workspace, table) for name, table in workspace.catalog.tables.items() if table.for_readers}


def _described(workspace: Workspace, table: Table) -> ReleasedTable:
    parts, step = workspace.dev.parts(table), workspace.catalog.step_of(table)
    table = workspace.as_configured(step).tables[step.tables.index(table)]
    parts = parts or [write_part(workspace.storage, f"{TABLES}/{table.name}", table.empty(), UNDATED)]
    columns = [
        ReleasedColumn(column.name, column.description, column.known_at, column.role, column.nullable)
        for column in table.columns
    ]
    return ReleasedTable(
        table.schema_name, table.description, columns, list(table.key), table.dated_by, parts, table.measures
    )
