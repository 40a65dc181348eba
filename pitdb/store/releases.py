"""Releases: immutable lists of Parquet files. One pointer says which is current.

releases/current.json                         the pointer
releases/index/<id>.json                      what a release holds, and what it was made from
releases/pins/<name>                          the id of a release that is never pruned
releases/<id>/<schema>/<table>/<year>.parquet its tables as plain folders, on a local disk
"""

import re
from datetime import datetime
from typing import Any, TypeVar

import msgspec

from pitdb.errors import DamagedArchive, PitdbError, UsageError, suggest
from pitdb.formats import RELEASE_FORMAT, require_known_format
from pitdb.store.parts import Part, digest
from pitdb.store.storage import Storage

_POINTER = "releases/current.json"
_INDEX = "releases/index"
_PINS = "releases/pins"
_PIN_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,99}", re.ASCII)
_FOLDER = re.compile(r"releases/(\d{8}-[^/]+)/")

T = TypeVar("T")


class ReleasedColumn(msgspec.Struct, frozen=True):
    name: str
    description: str
    known_at: str | None
    role: str | None = None
    nullable: bool = True


class ReleasedTable(msgspec.Struct, frozen=True):
    """Describes itself, so that reading needs none of the code that built it."""

    schema: str
    description: str
    columns: list[ReleasedColumn]
    key: list[str]
    dated_by: str | None
    parts: list[Part]
    measures: str | None = None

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
    work: dict[str, ReleasedTable] = {}
    """What the reader computes from, and users do not see."""

    @property
    def checksum(self) -> str:
        return checksum_of(self.tables)

    @property
    def parts(self) -> list[Part]:
        return [part for table in (self.tables | self.work).values() for part in table.parts]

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
    written_off: bool = False
    """The release is damaged beyond a rebuild's repair, so the next one need not wait for it to be sound."""


class _Versioned(msgspec.Struct):
    format: int


def checksum_of(tables: dict[str, ReleasedTable]) -> str:
    return digest({name: table.checksum for name, table in tables.items()})


class Releases:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage

    def ids(self) -> list[str]:
        return [key.rpartition("/")[2].removesuffix(".json") for key in self._storage.keys(_INDEX)]

    def pointer(self) -> Pointer | None:
        return self._decoded(_POINTER, Pointer) if self._storage.exists(_POINTER) else None

    def current(self) -> Release | None:
        pointer = self.pointer()
        return self._read(pointer.release) if pointer else None

    def get(self, name: str | None = None) -> Release:
        """The release of that id or pinned name, or the current one."""
        if name is None:
            if current := self.current():
                return current
            raise PitdbError(
                f"There is no release in {self._storage.locate('')} yet. "
                "Run `pitdb init` and `pitdb update AAPL`, or `pitdb import PATH`, or try `pitdb demo`."
            )
        known = self.pins() | {release_id: release_id for release_id in self.ids()}
        if name not in known:
            raise UsageError(f"There is no release {name!r}.{suggest(name, known)} See `pitdb releases`.")
        return self._read(known[name])

    def all(self) -> list[Release]:
        """Oldest first."""
        return sorted(map(self._read, self.ids()), key=lambda release: release.created_at)

    def pins(self) -> dict[str, str]:
        """The release that each name stands for."""
        return {key.rpartition("/")[2]: self._storage.read(key).decode() for key in self._storage.keys(_PINS)}

    def pin(self, name: str, release: Release) -> None:
        """Names a release. The name never moves by accident: a paper may cite it."""
        if not _PIN_NAME.fullmatch(name) or (name != release.id and name in self.ids()):
            raise UsageError(f"{name!r} cannot name this release. Use letters, digits, '.', '-' and '_'.")
        self._storage.put_once(f"{_PINS}/{name}", release.id.encode())
        if (named := self.pins()[name]) != release.id:
            raise UsageError(f"{name!r} names release {named}. `pitdb releases unpin {name}` frees the name.")

    def unpin(self, name: str) -> None:
        if name not in (pins := self.pins()):
            raise UsageError(f"No release is pinned as {name!r}.{suggest(name, pins)}")
        self._storage.delete(f"{_PINS}/{name}")

    def remove(self, release_ids: list[str]) -> None:
        """Also removes the folder of any release that a crash left without its list."""
        for release_id in release_ids:
            self._storage.delete(f"{_INDEX}/{release_id}.json")
        kept = set(self.ids())
        for key in self._storage.keys("releases"):
            if (folder := _FOLDER.match(key)) and folder[1] not in kept:
                self._storage.delete(key)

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
        key = f"{_INDEX}/{release_id}.json"
        require_known_format(f"Release {release_id}", self._decoded(key, _Versioned).format, RELEASE_FORMAT)
        return self._decoded(key, Release)

    def _decoded(self, key: str, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(self._storage.read(key), type=kind)
        except (FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError) as error:
            raise DamagedArchive(
                f"{self._storage.locate(key)} cannot be read ({error}). "
                f"Restore it from a backup, or delete it and {_POINTER} and run `pitdb rebuild`."
            ) from None
