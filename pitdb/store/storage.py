"""Files by key, such as `raw/objects/ab/abcd.zst`. Every write is all or nothing."""

import os
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Protocol

import polars as pl


class Storage(Protocol):
    def open(self, key: str) -> IO[bytes]:
        """Raises FileNotFoundError for a key that does not exist, as `read` does."""

    def read(self, key: str) -> bytes: ...

    def exists(self, key: str) -> bool: ...

    def keys(self, folder: str) -> list[str]:
        """Every key below the folder, sorted."""

    def put(self, key: str, content: bytes) -> None:
        """Creates or replaces."""

    def put_once(self, key: str, content: bytes | IO[bytes]) -> bool:
        """Creates a file that is never replaced. False if it was there already."""

    def expose(self, key: str, as_key: str) -> str:
        """Shows a file under a second key where that costs nothing. Returns the key to read it by."""

    def delete(self, key: str) -> None: ...

    def locate(self, key: str) -> str:
        """The path or URL by which other programs reach the file."""

    def scan(self, keys: Sequence[str]) -> pl.LazyFrame: ...


class LocalStorage:
    def __init__(self, root: Path) -> None:
        self._root = root

    def open(self, key: str) -> IO[bytes]:
        return (self._root / key).open("rb")

    def read(self, key: str) -> bytes:
        return (self._root / key).read_bytes()

    def exists(self, key: str) -> bool:
        return (self._root / key).exists()

    def keys(self, folder: str) -> list[str]:
        found: list[str] = []
        for parent, _, names in os.walk(self._root / folder):
            prefix = Path(parent).relative_to(self._root).as_posix()
            found += (f"{prefix}/{name}" for name in names if not name.startswith("."))
        return sorted(found)

    def put(self, key: str, content: bytes) -> None:
        with self._draft(key, content) as draft:
            draft.replace(self._root / key)

    def put_once(self, key: str, content: bytes | IO[bytes]) -> bool:
        with self._draft(key, content) as draft:
            draft.chmod(0o444)
            try:
                (self._root / key).hardlink_to(draft)
            except FileExistsError:
                return False
        return True

    def expose(self, key: str, as_key: str) -> str:
        link = self._root / as_key
        link.parent.mkdir(parents=True, exist_ok=True)
        link.unlink(missing_ok=True)
        link.hardlink_to(self._root / key)
        return as_key

    def delete(self, key: str) -> None:
        (self._root / key).unlink(missing_ok=True)

    def locate(self, key: str) -> str:
        return str(self._root / key)

    def scan(self, keys: Sequence[str]) -> pl.LazyFrame:
        return pl.scan_parquet([self.locate(key) for key in keys], glob=False, hive_partitioning=False)

    @contextmanager
    def _draft(self, key: str, content: bytes | IO[bytes]) -> Iterator[Path]:
        """A hidden file beside the key's place, safely on disk."""
        draft = (self._root / key).with_name(f".{uuid.uuid4().hex}")
        draft.parent.mkdir(parents=True, exist_ok=True)
        try:
            with draft.open("wb") as file:
                if isinstance(content, bytes):
                    file.write(content)
                else:
                    shutil.copyfileobj(content, file)
                file.flush()
                os.fsync(file.fileno())
            yield draft
        finally:
            draft.unlink(missing_ok=True)
