"""Releases: immutable lists of Parquet files. One pointer says which is current.

releases/current.json                         the pointer
releases/index/<id>.json                      what a release holds, and what it was made from
releases/<id>/<schema>/<table>/<year>.parquet its tables as plain folders, on a local disk
"""

from datetime import datetime
from typing import Any

import msgspec

from pitdb.errors import PitdbError, UsageError, suggest
from pitdb.formats import RELEASE_FORMAT, require_known_format
from pitdb.store.parts import Part, digest
from pitdb.store.storage import Storage

_POINTER = "releases/current.json"
_INDEX = "releases/index"


class ReleasedColumn(msgspec.Struct, frozen=True):
    name: str
    description: str
    known_at: str | None
    role: str | None = None


class ReleasedTable(msgspec.Struct, frozen=True):
    """Describes itself, so that reading needs none of the code that built it."""

    schema: str
    description: str
    columns: list[ReleasedColumn]
    key: list[str]
    dated_by: str | None
    parts: list[Part]

    @property
    def rows(self) -> int:
        return sum(part.rows for part in self.parts)

    @property
    def checksum(self) -> str:
        return digest([part.sha256 for part in self.parts])

    @property
    def hindsight(self) -> dict[str, str]:
        return {column.name: column.known_at for column in self.columns if column.known_at}


class Release(msgspec.Struct, frozen=True, kw_only=True):
    format: int = RELEASE_FORMAT
    id: str
    created_at: datetime
    previous: str | None
    code_version: str
    settings: dict[str, Any]
    segments: list[str]
    ledger_pages: list[str]
    tables: dict[str, ReleasedTable]

    @property
    def checksum(self) -> str:
        return checksum_of(self.tables)

    def table(self, name: str) -> ReleasedTable:
        schema, _, bare = name.lower().rpartition(".")
        found = self.tables.get(bare)
        if found is None or schema not in ("", found.schema):
            raise UsageError(f"There is no table {name!r}.{suggest(bare, self.tables)}")
        return found


class Pointer(msgspec.Struct, frozen=True):
    release: str
    withdrawn: str | None = None
    """The checksum of what was rolled back, which no automatic promotion brings back."""


class _Versioned(msgspec.Struct):
    format: int


def checksum_of(tables: dict[str, ReleasedTable]) -> str:
    return digest({name: table.checksum for name, table in tables.items()})


class Releases:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def ids(self) -> list[str]:
        """Oldest first."""
        return [key.rpartition("/")[2].removesuffix(".json") for key in self._storage.keys(_INDEX)]

    def pointer(self) -> Pointer | None:
        if not self._storage.exists(_POINTER):
            return None
        return msgspec.json.decode(self._storage.read(_POINTER), type=Pointer)

    def current(self) -> Release | None:
        pointer = self.pointer()
        return self._read(pointer.release) if pointer else None

    def get(self, name: str | None = None) -> Release:
        """The release of that id, or the current one."""
        if name is None:
            if current := self.current():
                return current
            raise PitdbError(
                f"There is no release in {self._storage.locate('')} yet. "
                "Run `pitdb init` and `pitdb update AAPL`, or `pitdb import PATH`, or try `pitdb demo`."
            )
        if name not in (ids := self.ids()):
            raise UsageError(f"There is no release {name!r}.{suggest(name, ids)} See `pitdb releases`.")
        return self._read(name)

    def write(self, release: Release) -> Release:
        """Stores a release without making it current."""
        tables = {name: self._as_folder(release.id, name, table) for name, table in release.tables.items()}
        release = msgspec.structs.replace(release, tables=tables)
        self._storage.put_once(f"{_INDEX}/{release.id}.json", msgspec.json.encode(release))
        return release

    def point_to(self, pointer: Pointer) -> None:
        self._storage.put(_POINTER, msgspec.json.encode(pointer))

    def _as_folder(self, release_id: str, name: str, table: ReleasedTable) -> ReleasedTable:
        folder = f"releases/{release_id}/{table.schema}/{name}"
        parts = [
            msgspec.structs.replace(part, key=self._storage.expose(part.key, f"{folder}/{part.year or 'all'}.parquet"))
            for part in table.parts
        ]
        return msgspec.structs.replace(table, parts=parts)

    def _read(self, release_id: str) -> Release:
        written = self._storage.read(f"{_INDEX}/{release_id}.json")
        found = msgspec.json.decode(written, type=_Versioned).format
        require_known_format(f"Release {release_id}", found, RELEASE_FORMAT)
        return msgspec.json.decode(written, type=Release)
