"""One body and what is known about it: all that a parser sees."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import IO, TypeVar

import msgspec

from pitdb import limits
from pitdb.clock.instants import as_day
from pitdb.errors import UnreadableFile

UNDATED_IMPORT = "undated"
TABLE, INDEX, AVAILABLE_AT, LAG = "--table", "--index", "--available-at", "--lag"
"""An import's flags, among its parameters. The dashes keep them apart from a URL's."""
_HEAD_BYTES = 8192
T = TypeVar("T")


@dataclass
class Capture:
    file: IO[bytes]
    captured_at: datetime
    name: str = ""
    """An imported file's name, without folders or `.gz`; else the last part of the URL's path."""
    url: str | None = None
    params: Mapping[str, str] = field(default_factory=dict)
    """The URL's placeholders and query, and an import's `symbol` and `basis`."""
    share: tuple[int, int] = (0, 1)
    """Which share of the body to parse, and of how many. Only a `divisible` endpoint heeds it."""

    @property
    def day(self) -> date:
        return as_day(self.captured_at)

    @property
    def is_dated(self) -> bool:
        """False for a file imported without a date, which may be far older than `captured_at`."""
        return UNDATED_IMPORT not in self.params

    @property
    def size(self) -> int:
        return self.file.seek(0, io.SEEK_END)

    @cached_property
    def head(self) -> bytes:
        """The first few kilobytes: enough to recognise a file by."""
        self.file.seek(0)
        return self.file.read(_HEAD_BYTES)

    @cached_property
    def body(self) -> bytes:
        require_fits_in_memory("it", self.size)
        self.file.seek(0)
        return self.file.read()

    def json(self, kind: type[T]) -> T:
        return msgspec.json.decode(self.body, type=kind)

    @property
    def is_json(self) -> bool:
        return self.head.lstrip()[:1] in (b"{", b"[")

    @property
    def is_zip(self) -> bool:
        return self.head.startswith((b"PK\x03\x04", b"PK\x05\x06"))

    @cached_property
    def zip(self) -> zipfile.ZipFile:
        """The body as a zip within the stated limits. Members cannot expand past the sizes they declare."""
        try:
            archive = zipfile.ZipFile(self.file)
        except zipfile.BadZipFile:
            raise UnreadableFile("the zip is cut short or damaged") from None
        members = archive.infolist()
        if len(members) > limits.MAX_ZIP_MEMBERS:
            raise UnreadableFile(f"the zip has more than the limit of {limits.MAX_ZIP_MEMBERS:,} members")
        allowed = limits.largest_expansion(self.size, limits.MAX_ZIP_EXPANDED_BYTES)
        if (expanded := sum(member.file_size for member in members)) > allowed:
            raise UnreadableFile(f"the zip expands to {expanded:,} bytes, past the limit of {allowed:,} for its size")
        return archive

    def member(self, name: str) -> "Capture":
        """One member of the zip, read into memory."""
        require_fits_in_memory(name, self.zip.getinfo(name).file_size)
        return Capture(io.BytesIO(self.zip.read(name)), self.captured_at, name.rpartition("/")[2])

    def symbol(self, in_body: str | None = None) -> str:
        """The symbol that the body, the URL or the user gave."""
        if symbol := in_body or self.params.get("symbol"):
            return symbol
        raise UnreadableFile("the file does not say which stock it is about; pass --symbol")


def require_fits_in_memory(what: str, size: int) -> None:
    if size > limits.MAX_BYTES_IN_MEMORY:
        raise UnreadableFile(f"{what} has {size:,} bytes, past the limit of {limits.MAX_BYTES_IN_MEMORY:,}; split it")
