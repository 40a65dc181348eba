"""Adopts files, folders and zips on disk into the raw archive."""

import gzip
import shutil
import tempfile
import uuid
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, NamedTuple

from pitdb import limits
from pitdb.errors import UnreadableFile
from pitdb.ingest.cache import Failure
from pitdb.ingest.declarations import Declaring
from pitdb.ingest.reimports import Reimports
from pitdb.sources.capture import UNDATED_IMPORT, Capture
from pitdb.sources.endpoint import Endpoint
from pitdb.sources.registry import identify, without_keys
from pitdb.sources.unknown_layout import describe_unknown
from pitdb.store.archive import Archive, Entry
from pitdb.store.home import Home
from pitdb.store.storage import Storage, checksum
from pitdb.store.withdrawals import Decision, Withdrawals
from pitdb.tabular import is_workbook

_ENTRIES_PER_SEGMENT = 20_000
_CHUNK_BYTES = 1 << 20
_UNPACKING_ERRORS = (zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, RuntimeError)


@dataclass(frozen=True)
class Wanted:
    """A path to import, and what the user says about it."""

    path: Path
    url: str | None = None
    captured_at: datetime | None = None
    params: Mapping[str, str] = field(default_factory=dict)


class Refused(NamedTuple):
    name: str
    cause: str


@dataclass
class Imported:
    new: int = 0
    known: int = 0
    refused: list[Refused] = field(default_factory=list)
    replaced: list[Decision] = field(default_factory=list)
    files: set[str] = field(default_factory=set)
    """The checksums of all that were archived, now or before."""
    paths: dict[str, str] = field(default_factory=dict)
    """Where each archived file was, by its entry's identity."""

    def among(self, failures: Iterable[Failure]) -> list[Refused]:
        """The files of this import that were archived but could not be parsed."""
        return [Refused(self.paths[each.identity], each.cause) for each in failures if each.identity in self.paths]


def files_in(wanted: Iterable[Wanted]) -> list[Wanted]:
    """Folders give their files, hidden ones aside."""
    found = []
    for each in wanted:
        below = [
            path for path in sorted(each.path.rglob("*")) if path.is_file() and not _hidden(path.relative_to(each.path))
        ]
        found += [replace(each, path=path) for path in below] or [each]
    return found


def import_files(home: Home, files: Iterable[Wanted]) -> Imported:
    with home.build_lock():
        importer = _Importer(home.storage)
        for each in files:
            importer.take_file(each)
        importer.flush()
    return importer.result


def checksums_in(path: Path) -> set[str]:
    """The checksums under which the archive may have a file, a folder's files, or what a gzip or zip holds."""
    found: set[str] = set()
    for wanted in files_in([Wanted(path)]):
        with wanted.path.open("rb") as file:
            found.update(_checksums(Capture(file, datetime.now(UTC)), depth=0))
    return found


def _checksums(capture: Capture, *, depth: int) -> Iterator[str]:
    yield checksum(capture.file)
    with suppress(UnreadableFile, *_UNPACKING_ERRORS):
        if depth < limits.MAX_NESTING and (_is_gzip(capture) or not identify(capture)):
            for _, inner in _unpacked(capture):
                yield from _checksums(inner, depth=depth + 1)


class _Importer:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._archive = storage, Archive(storage)
        self._run_id = uuid.uuid4().hex
        self._now = datetime.now(UTC)
        self._waiting: list[Entry] = []
        self._declaring = Declaring(storage)
        self.result = Imported()

    def take_file(self, wanted: Wanted) -> None:
        try:
            file = wanted.path.open("rb")
        except OSError as error:
            cause = "the folder has no files" if wanted.path.is_dir() else str(error.strerror).lower()
            self.result.refused.append(Refused(str(wanted.path), cause))
            return
        with file:
            url = without_keys(wanted.url) if wanted.url else None
            captured_at = min(wanted.captured_at or self._now, self._now)
            params = wanted.params if wanted.captured_at else {**wanted.params, UNDATED_IMPORT: "true"}
            self._take(str(wanted.path), Capture(file, captured_at, wanted.path.name, url, params), depth=0)

    def flush(self) -> None:
        """Records the waiting files that are new, and takes out the earlier readings that they replace."""
        withdrawals = Withdrawals(self._archive, self._archive.segments())
        sorted_out = Reimports(self._storage, self._waiting, withdrawals.in_force(), set(self.result.paths))
        self._archive.record(sorted_out.new)
        withdrawals.add(decisions := list(sorted_out.decisions.values()))
        self.result.new += len(sorted_out.new)
        self.result.known += len(self._waiting) - len(sorted_out.new)
        self.result.replaced += (decision for decision in decisions if decision.action == "replaced")
        for record in sorted_out.withdrawn:
            way_back = f"`pitdb withdraw {record.reading.sha256[:12]} --undo` puts it back"
            cause = f"it was withdrawn ({record.reason}); {way_back}"
            self.result.refused.append(Refused(self.result.paths[record.reading.identity], cause))
        self._waiting = []

    def _take(self, label: str, capture: Capture, *, depth: int) -> None:
        try:
            if capture.size > limits.MAX_FILE_BYTES:
                raise UnreadableFile(f"it is larger than the limit of {limits.MAX_FILE_BYTES:,} bytes")
            if not _is_gzip(capture) and (found := identify(capture)):
                self._keep(label, *found)
                return
            if depth == limits.MAX_NESTING and (_is_gzip(capture) or capture.is_zip):
                raise UnreadableFile(f"it is packed more than the limit of {limits.MAX_NESTING} levels deep")
            for suffix, inner in _unpacked(capture):
                self._take(label + suffix, inner, depth=depth + 1)
        except UnreadableFile as error:
            self.result.refused.append(Refused(label, str(error)))
        except _UNPACKING_ERRORS as error:
            self.result.refused.append(Refused(label, f"it cannot be unpacked ({error})"))

    def _keep(self, label: str, endpoint: Endpoint, capture: Capture) -> None:
        capture = self._declaring.declared(capture)
        stored = self._archive.store(capture.file)
        entry = Entry(
            source=endpoint.provider.name,
            endpoint=endpoint.name,
            url=capture.url,
            name=capture.name,
            params=dict(capture.params),
            sha256=stored.sha256,
            size=stored.size,
            captured_at=capture.captured_at,
            ingested_at=self._now,
            run_id=self._run_id,
        )
        self.result.paths[entry.identity] = label
        self.result.files.add(entry.sha256)
        self._waiting.append(entry)
        if len(self._waiting) == _ENTRIES_PER_SEGMENT:
            self.flush()


def _is_gzip(capture: Capture) -> bool:
    return capture.head.startswith(b"\x1f\x8b")


def _hidden(path: Path) -> bool:
    return any(part.startswith((".", "__MACOSX")) and part != ".." for part in path.parts)


def _unpacked(capture: Capture) -> Iterator[tuple[str, Capture]]:
    """What a gzip or zip holds, through unnamed temporary files: a member's name is never a path on disk."""
    if _is_gzip(capture):
        allowed = limits.largest_expansion(capture.size, limits.MAX_FILE_BYTES)
        capture.file.seek(0)
        with gzip.open(capture.file) as packed, _spool() as file:
            while chunk := packed.read(_CHUNK_BYTES):
                file.write(chunk)
                if file.tell() > allowed:
                    raise UnreadableFile(f"it expands past the limit of {allowed:,} bytes for its size")
            yield "", replace(capture, file=file, name=capture.name.removesuffix(".gz"))
    elif capture.is_zip and not is_workbook(capture.file):
        members = [each for each in capture.zip.infolist() if not each.is_dir() and not _hidden(Path(each.filename))]
        if not members:
            raise UnreadableFile("the zip has no files")
        for member in members:
            with capture.zip.open(member) as content, _spool() as file:
                shutil.copyfileobj(content, file)
                yield (
                    f":{member.filename}",
                    replace(capture, file=file, name=Path(member.filename).name, url=None),
                )
    else:
        raise UnreadableFile(describe_unknown(capture))


def _spool() -> IO[bytes]:
    return tempfile.SpooledTemporaryFile(64 * _CHUNK_BYTES)
