"""The raw archive: bodies as received, and the manifest that says where each came from.

    raw/format                                   the format version
    raw/objects/ab/<sha256>.zst                  a body, stored once however often it was captured
    raw/manifest/<source>/<day>/<sha256>.jsonl   a segment of the manifest, by ingestion day

Nothing here is ever changed. A body is stored before its entry, so an entry always has its body.
"""

import hashlib
import io
import re
import tempfile
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import IO, NamedTuple

import msgspec
import zstandard

from pitdb.errors import DamagedArchive
from pitdb.formats import RAW_FORMAT, require_known_format
from pitdb.store.storage import Storage, checksum

OBJECTS = "raw/objects"
MANIFEST = "raw/manifest"
FORMAT_KEY = "raw/format"
_LAST_ARRIVAL = "crawl/last-arrival"
_SEGMENT = re.compile(rf"{MANIFEST}/[^/]+/[^/]+/[0-9a-f]{{64}}\.jsonl")
COMPRESSION_LEVEL = 6
_SPOOL_BYTES = 64 << 20


class _PerThread(threading.local):
    """Making a decompressor costs more than a small file does, and threads cannot share one."""

    def __init__(self) -> None:
        self.unpacker = zstandard.ZstdDecompressor()


_per_thread = _PerThread()


class Entry(msgspec.Struct, frozen=True, kw_only=True):
    """One capture of one body."""

    source: str
    endpoint: str
    url: str | None = None
    name: str | None = None
    """The name of an imported file."""
    params: dict[str, str] = {}
    """What was asked for or declared, such as the symbol or the price basis. Never a key."""
    status: int = 200
    sha256: str
    size: int
    captured_at: datetime
    ingested_at: datetime
    run_id: str

    @property
    def identity(self) -> str:
        """What makes a capture distinct. Bytes alone do not: every stock without a split has the same empty list."""
        # A user's price file may say only in its name which stock it is about.
        stock = self.params.get("symbol") or (self.name if self.source == "files" else None)
        flags = (f"{flag} {value}" for flag, value in self.params.items() if flag.startswith("--"))
        return " ".join([self.sha256, self.endpoint, stock or "", *flags, self.params.get("basis", "")])


class _Listed(msgspec.Struct):
    sha256: str


class StoredBody(NamedTuple):
    sha256: str
    size: int


class Segment(NamedTuple):
    source: str
    day: str
    sha256: str

    @property
    def key(self) -> str:
        return f"{MANIFEST}/{self.source}/{self.day}/{self.sha256}.jsonl"

    @classmethod
    def at(cls, key: str) -> "Segment":
        return cls(*key.removesuffix(".jsonl").split("/")[-3:])


def object_key(sha256: str) -> str:
    return f"{OBJECTS}/{sha256[:2]}/{sha256}.zst"


def last_arrival(storage: Storage) -> str | None:
    """The segment that was recorded last, which tells cheaply whether anything came."""
    return storage.read(_LAST_ARRIVAL).decode() if storage.exists(_LAST_ARRIVAL) else None


class Archive:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        if storage.exists(FORMAT_KEY):
            found = storage.read(FORMAT_KEY).decode().strip()
            require_known_format("The raw archive", int(found) if found.isdigit() else found, RAW_FORMAT)

    def store(self, body: bytes | IO[bytes]) -> StoredBody:
        """Keeps a body, which may be a file too large for memory. It counts once `record` lists it."""
        file = io.BytesIO(body) if isinstance(body, bytes) else body
        stored = StoredBody(checksum(file), file.seek(0, io.SEEK_END))
        if not self._storage.exists(object_key(stored.sha256)):
            file.seek(0)
            packer = zstandard.ZstdCompressor(level=COMPRESSION_LEVEL)
            with packer.stream_reader(file, size=stored.size, closefd=False) as packed:
                self._storage.put_once(object_key(stored.sha256), packed)
        return stored

    def record(self, entries: Iterable[Entry]) -> list[Segment]:
        """Adds entries to the manifest. Recording the same entries again changes nothing."""
        groups: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        for entry in entries:
            groups[entry.source, entry.ingested_at.date().isoformat()].append(entry)
        if groups and not self._storage.exists(FORMAT_KEY):
            self._storage.put_once(FORMAT_KEY, f"{RAW_FORMAT}\n".encode())
        written = []
        for (source, day), group in groups.items():
            lines = msgspec.json.Encoder().encode_lines(group)
            written.append(Segment(source, day, hashlib.sha256(lines).hexdigest()))
            self._storage.put_once(written[-1].key, lines)
            self._storage.put(_LAST_ARRIVAL, written[-1].key.encode())
        return written

    def segments(self) -> list[Segment]:
        return [Segment.at(key) for key in self._storage.keys(MANIFEST) if _SEGMENT.fullmatch(key)]

    def segment_lines(self, segment: Segment) -> bytes:
        lines = self._storage.read(segment.key)
        if hashlib.sha256(lines).hexdigest() != segment.sha256:
            raise DamagedArchive(f"{segment.key} does not match its checksum. Restore it from a backup.")
        return lines

    def entries(self, segment: Segment) -> list[Entry]:
        return msgspec.json.Decoder(Entry).decode_lines(self.segment_lines(segment))

    def checksums(self, segment: Segment) -> set[str]:
        """The bodies that a segment lists, without the cost of reading the rest of each entry."""
        return {listed.sha256 for listed in msgspec.json.Decoder(_Listed).decode_lines(self.segment_lines(segment))}

    def all_entries(self) -> Iterator[Entry]:
        for segment in self.segments():
            yield from self.entries(segment)

    def is_sound(self, sha256: str) -> bool:
        """Whether `open` would give the body. This keeps none of it, and so is several times faster."""
        try:
            self._unpack(sha256, lambda chunk: None)
        except DamagedArchive:
            return False
        return True

    @contextmanager
    def open(self, sha256: str) -> Iterator[IO[bytes]]:
        """The body as a seekable file, proven against its checksum."""
        with tempfile.SpooledTemporaryFile(_SPOOL_BYTES) as body:
            self._unpack(sha256, body.write)
            body.seek(0)
            yield body

    def _unpack(self, sha256: str, write: Callable[[bytes], object]) -> None:
        key, running = object_key(sha256), hashlib.sha256()
        advice = "Run `pitdb verify`, and restore the files that it names."
        try:
            with self._storage.open(key) as packed:
                for chunk in _per_thread.unpacker.read_to_iter(packed):
                    running.update(chunk)
                    write(chunk)
        except FileNotFoundError:
            raise DamagedArchive(f"{key} is missing. {advice}") from None
        except zstandard.ZstdError as error:
            raise DamagedArchive(f"{key} is damaged ({error}). {advice}") from None
        if running.hexdigest() != sha256:
            raise DamagedArchive(f"{key} does not match its checksum. {advice}")
