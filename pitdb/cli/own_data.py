"""The flags with which `import` takes a user's own table or index, and what it then says of them."""

from collections.abc import Iterator, Mapping

import polars as pl
from polars import col

from pitdb.datasets.custom import NAME, index_name
from pitdb.engine.catalog import built_in
from pitdb.engine.workspace import Workspace
from pitdb.errors import UsageError
from pitdb.progress import counted, some_of
from pitdb.reader import analytics
from pitdb.reader.index_gaps import index_gaps
from pitdb.sources.capture import AVAILABLE_AT, INDEX, LAG, TABLE
from pitdb.sources.lags import lag_in
from pitdb.tables.index_members import INDEX_MEMBERS, PLACED_RECORDS
from pitdb.tables.vendor_statements import VENDOR_STATEMENTS

_MOST_SYMBOLS = 12
_TYPES = {pl.Float64: "number", pl.String: "text", pl.Date: "date", pl.Boolean: "boolean"}


def declaring_flags(table: str | None, available_at: str | None, lag: str | None, index: str | None) -> dict[str, str]:
    if table is not None and index is not None:
        raise UsageError("A file is either a --table or an --index.")
    if table is not None and bool(available_at) == bool(lag):
        raise UsageError(
            "pitdb does not guess when a row became public. Give one of --available-at COLUMN, or --lag 2d for the "
            "end of the second day after the row's date."
        )
    if (available_at and table is None) or (lag and index is not None):
        raise UsageError("--available-at goes with --table, and --lag with --table or with a vendor's statements.")
    name = table and table.lower().removeprefix("custom.")
    index = index and (index_name(index) or index)
    for given in (name, index):
        if given is not None and not NAME.fullmatch(given):
            raise UsageError(
                f"{given!r} cannot be the name: use up to 40 letters, digits and underscores, beginning with a letter."
            )
    if name in {*built_in().tables, *analytics.views(), "release"}:
        raise UsageError(f"pitdb has a table named {name}. Give yours another name.")
    flags = {TABLE: name, INDEX: index, AVAILABLE_AT: available_at, LAG: lag and lag_in(lag)}
    return {flag: value for flag, value in flags.items() if value}


def about_own_data(workspace: Workspace, files: set[str], flags: Mapping[str, str]) -> Iterator[str]:
    dev, tables = workspace.dev, workspace.catalog.tables
    if table := tables.get(flags.get(TABLE, "")):
        rows = counted(sum(part.rows for part in dev.parts(table)), "row")
        own = [column for column in table.columns if column.nullable and not column.known_at]
        columns = ", ".join(f"{column.name} ({_TYPES[column.dtype]})" for column in own)  # type: ignore[index]
        key = "stock and date" if "security_id" in table.schema else "date"
        yield f"{table.full_name} has {rows}, by {key}: {columns}."
    from_these = col.raw_sha256.is_in(files)
    for index in (
        dev.scan(PLACED_RECORDS).filter(from_these).select(col.index_name.unique().sort()).collect().to_series()
    ):
        yield from _about_index(workspace, index)
    vendors = dev.scan(VENDOR_STATEMENTS).filter(col.source.is_in(["compustat", "sharadar"]), from_these)
    for vendor in vendors.select(col.source.unique()).collect().to_series():
        if vendor not in workspace.home.settings.statement_vendors:
            yield f'The panel does not use these statements until pitdb.toml has statement_vendors = ["{vendor}"].'


def _about_index(workspace: Workspace, index: str) -> Iterator[str]:
    gaps = index_gaps(lambda name: workspace.dev.scan(workspace.catalog.tables[name]), index)
    now = workspace.dev.scan(INDEX_MEMBERS).filter(col.end_date.is_null(), index_name=index).collect().height
    yield f"{index} has had {counted(gaps.members, 'member')} that could be placed, and has {now:,} on its last day."
    if gaps.unplaced:
        yield f"  {counted(len(gaps.unplaced), 'symbol')} could not be placed: {some_of(gaps.unplaced, _MOST_SYMBOLS)}."
    if gaps.unpriced:
        yield f"  {len(gaps.unpriced):,} have no prices while they are in it: {some_of(gaps.unpriced, _MOST_SYMBOLS)}."
    records = workspace.dev.scan(PLACED_RECORDS).filter(index_name=index)
    if records.filter(col.record.is_in(["spell", "listed"])).head(1).collect().is_empty():
        yield "  Changes alone do not tell of the members that never changed. Import a list of a day that they span."
