"""Writes the batches of a step into its year files, in place of the same entities' old rows."""

import tempfile
from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Generic, TypeVar
from uuid import uuid4

import polars as pl

from pitdb.engine.dev import TABLES
from pitdb.engine.differences import differing
from pitdb.engine.workspace import Workspace
from pitdb.parallel import STREAMS_AT_ONCE, in_threads
from pitdb.store.parts import Part, write_part

K = TypeVar("K", bound=Hashable)


class Shelf(ExitStack, Generic[K]):
    """Pieces of frames that wait to be put together: in memory up to a limit, and then in temporary files."""

    def __init__(self, most_bytes: int) -> None:
        super().__init__()
        self._room = float(most_bytes)
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="pitdb-")))
        self.pieces: dict[K, dict[int, pl.LazyFrame]] = defaultdict(dict)

    def put(self, label: K, place: int, rows: pl.DataFrame) -> None:
        self._room -= rows.estimated_size() + 16 * rows.height * rows.dtypes.count(pl.String())
        if self._room < 0:
            rows.write_ipc(path := self._folder / uuid4().hex, compression="lz4")
        self.pieces[label][place] = pl.scan_ipc(path) if self._room < 0 else rows.lazy()

    def rows(self, label: K) -> pl.LazyFrame:
        return pl.concat((piece for _, piece in sorted(self.pieces[label].items())), parallel=False)


def splice(
    workspace: Workspace, name: str, shelf: Shelf[tuple[str, int]], old: Sequence[Part], entities: pl.Series | None
) -> list[Part]:
    """A table's files with the shelf's rows for those entities, or for all. Each file is in the order of its key."""
    kept = {} if entities is None else {part.year: part for part in old}
    new_years = {year for table, year in list(shelf.pieces) if table == name}

    def file_of(year: int) -> Part:
        rows = shelf.rows((name, year)) if year in new_years else None
        if entities is not None and year in kept:
            before, is_replaced = workspace.scan([kept[year].key]), pl.col(entities.name).is_in(entities.implode())
            rows = before.clear() if rows is None else rows
            if differing(before.filter(is_replaced), rows).is_empty():
                return kept[year]
            rows = before.filter(~is_replaced).merge_sorted(rows, entities.name)
        assert rows is not None
        return write_part(workspace.storage, f"{TABLES}/{name}", rows, year)

    return [part for part in in_threads(file_of, sorted(new_years | kept.keys()), STREAMS_AT_ONCE) if part.rows]
