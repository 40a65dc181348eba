"""Adopts files, folders and zips on disk into the raw archive."""

import gzip
import shutil
import tempfile
import uuid
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from pathlib import Path
from typing import IO, NamedTuple

import polars as pl

from pitdb import limits
from pitdb.clock.instants import as_day
from pitdb.contract.dataset import CAPTURES
from pitdb.errors import UnreadableFile
from pitdb.ingest.cache import Failure, ParseCache
from pitdb.sources.capture import UNDATED_IMPORT, Capture
from pitdb.sources.endpoint import Endpoint
from pitdb.sources.registry import identify, without_keys
from pitdb.store.archive import Archive, Entry
from pitdb.store.home import Home
from pitdb.store.parts import require_sound
from pitdb.store.storage import Storage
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


class _Importer:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._archive = storage, Archive(storage)
        self._run_id = uuid.uuid4().hex
        self._now = datetime.now(UTC)
        self._waiting: list[Entry] = []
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
        """Records the waiting files, but for those that the manifest has for the same day, or any day if undated."""
        days, new = self._days_captured([entry.identity for entry in self._waiting]), []
        for entry in self._waiting:
            day, known = as_day(entry.captured_at), days[entry.identity]
            if not (day in known or (known and UNDATED_IMPORT in entry.params)):
                known.add(day)
                new.append(entry)
        self._archive.record(new)
        self.result.new += len(new)
        self.result.known += len(self._waiting) - len(new)
        self._waiting = []

    def _days_captured(self, identities: list[str]) -> dict[str, set[date]]:
        """From the parse cache where it reaches, since reading the whole manifest would grow with the archive."""
        cache, days = ParseCache(self._storage, self._archive.segments()), defaultdict(set)
        entries = (entry for segment in cache.unparsed for entry in self._archive.entries(segment))
        captures = [(entry.identity, entry.captured_at) for entry in entries]
        if files := list(cache.rows_by_file(CAPTURES)):
            require_sound(self._storage, files)
            known = self._storage.scan(files).filter(pl.col("identity").is_in(identities))
            captures += known.select("identity", "captured_at").collect().rows()
        for identity, captured_at in captures:
            days[identity].add(as_day(captured_at))
        return days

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
        raise UnreadableFile("it is not in a layout that pitdb knows")


def _spool() -> IO[bytes]:
    return tempfile.SpooledTemporaryFile(64 * _CHUNK_BYTES)
