"""The rows of the current release that the user has given up, so that the shrink gate does not defend them."""

import msgspec
import polars as pl

from pitdb.engine.workspace import Workspace
from pitdb.sources.registry import endpoint_named
from pitdb.store.archive import Archive, Segment
from pitdb.store.releases import Release, ReleasedTable
from pitdb.store.storage import Storage
from pitdb.store.withdrawals import ENDPOINT, Withdrawals


def withdrawn_rows(workspace: Workspace, current: Release | None, version: str) -> dict[str, dict[int, int]]:
    """For each table and year, how many rows may go because of the withdrawals since the release.

    Where nothing else has changed, that is all of them. Otherwise it is those that came from the withdrawn files,
    and all of a table that is derived from these: a loss of another kind shows in the table that loads the rows.
    """
    if current is None:
        return {}
    archive = Archive(workspace.storage)
    then, now = Withdrawals(archive, map(Segment.at, current.segments)).in_force(), workspace.parsed.withdrawn
    if not (changed := [(then | now)[key].reading for key in then.keys() ^ now.keys()]):
        return {}
    files, released = {reading.sha256 for reading in changed}, set(current.segments)
    arrived = (entry for new in workspace.segments if new.key not in released for entry in archive.entries(new))
    settings = msgspec.json.decode(msgspec.json.encode(workspace.home.settings))
    is_only_change = (version, settings) == (current.code_version, current.settings) and all(
        entry.endpoint == ENDPOINT or entry.sha256 in files for entry in arrived
    )
    if is_only_change:
        return {name: _all_rows(table) for name, table in current.tables.items()}

    reached = {dataset for reading in changed for dataset in endpoint_named(reading.source, reading.endpoint).yields}
    touched: set[object] = set(reached)
    given_up = {}
    for step in workspace.catalog.steps:
        if step in workspace.catalog.custom_steps or any(
            use.input in touched for use in workspace.as_configured(step).uses
        ):
            touched.update(step.tables)
            for table in (table for table in step.tables if table.name in current.tables):
                old = current.tables[table.name]
                given_up[table.name] = _rows_from(workspace.storage, old, files) if step.loads else _all_rows(old)
    return given_up


def _all_rows(table: ReleasedTable) -> dict[int, int]:
    return {part.year: part.rows for part in table.parts}


def _rows_from(storage: Storage, table: ReleasedTable, files: set[str]) -> dict[int, int]:
    if all(column.name != "raw_sha256" for column in table.columns):
        return {}
    count = pl.col("raw_sha256").is_in(files).sum()
    return {part.year: storage.scan([part.key]).select(count).collect().item() for part in table.parts}
