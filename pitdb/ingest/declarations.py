"""The tables and indexes that a home's user has declared. The manifest has each file's declaration."""

from collections.abc import Sequence
from dataclasses import replace

from pitdb.datasets.custom import SP500, CustomTable, Declarations
from pitdb.sources.capture import INDEX, TABLE, Capture
from pitdb.sources.custom.provider import CUSTOM
from pitdb.sources.custom.tables import declaration_of, declared_in, with_declaration
from pitdb.store.archive import Archive, Segment
from pitdb.store.storage import Storage
from pitdb.store.withdrawals import Withdrawals


def declarations_in(storage: Storage, segments: Sequence[Segment]) -> Declarations:
    """Those of the files that are not withdrawn. A table has the columns of all its files, in the order of arrival."""
    if not (own := [segment for segment in segments if segment.source == CUSTOM.name]):
        return Declarations()
    archive = Archive(storage)
    withdrawn = Withdrawals(archive, segments).in_force()
    entries = (entry for segment in own for entry in archive.entries(segment))
    standing = [entry for entry in entries if (entry.identity, entry.captured_at) not in withdrawn]
    tables: dict[str, CustomTable] = {}
    for entry in sorted(standing, key=lambda entry: entry.ingested_at):
        if TABLE in entry.params:
            _add(tables, declared_in(entry.params))
    indexes = {SP500, *(entry.params[INDEX] for entry in standing if INDEX in entry.params)}
    return Declarations(tuple(tables.values()), tuple(sorted(indexes)))


class Declaring:
    """Gives each file of an import its declaration, which must agree with the table so far."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._tables: dict[str, CustomTable] | None = None

    def declared(self, capture: Capture) -> Capture:
        if TABLE not in capture.params:
            return capture
        if self._tables is None:
            known = declarations_in(self._storage, Archive(self._storage).segments())
            self._tables = {table.name: table for table in known.tables}
        table = declaration_of(capture, self._tables.get(capture.params[TABLE]))
        _add(self._tables, table)
        return replace(capture, params=with_declaration(capture.params, table))


def _add(tables: dict[str, CustomTable], table: CustomTable) -> None:
    tables[table.name] = tables.get(table.name, table).widened(table)
