"""Files by key, such as `raw/objects/ab/abcd.zst`. Every write is all or nothing."""

import hashlib
import io
import os
import shutil
import time
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Protocol

import polars as pl

RAW = "raw"
BUCKET_SCHEME = "s3://"
_DRAFTS = ".drafts"
_READ_ONLY = 0o444
_SECONDS_UNTIL_A_DRAFT_IS_ABANDONED = 24 * 3600


class Storage(Protocol):
    def open(self, key: str) -> IO[bytes]:
        """Raises FileNotFoundError for a key that does not exist, as `read` does."""

    def read(self, key: str) -> bytes: ...

    def exists(self, key: str) -> bool: ...

    def sha256(self, key: str) -> str: ...

    def keys(self, folder: str) -> list[str]:
        """Every key below the folder, sorted."""

    def put(self, key: str, content: bytes) -> None:
        """Creates or replaces. Like `delete`, it refuses a key in `raw/`."""

    def put_once(self, key: str, content: bytes | IO[bytes]) -> bool:
        """Creates a file that is never replaced. False if it was there already."""

    def expose(self, key: str, as_key: str) -> str:
        """Shows a file under a second key where that costs nothing. Returns the key to read it by."""

    def delete(self, key: str) -> None: ...

    def locate(self, key: str) -> str:
        """The path or URL by which other programs reach the file."""

    def scan(self, keys: Sequence[str]) -> pl.LazyFrame: ...


def require_replaceable(key: str) -> None:
    if key.startswith(f"{RAW}/"):
        raise PermissionError(f"{key} is in the raw archive, where nothing is replaced or removed")


def checksum(file: IO[bytes]) -> str:
    file.seek(0)
    sha256 = hashlib.sha256()
    while chunk := file.read(1 << 20):
        sha256.update(chunk)
    return sha256.hexdigest()


class LocalStorage:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._swept: set[Path] = set()

    def open(self, key: str) -> IO[bytes]:
        # Callers read in large chunks. A Path and a buffer would cost more than reading a small file does.
        return open(f"{self._root}/{key}", "rb", buffering=0)  # noqa: PTH123

    def read(self, key: str) -> bytes:
        return (self._root / key).read_bytes()

    def exists(self, key: str) -> bool:
        return (self._root / key).exists()

    def sha256(self, key: str) -> str:
        with self.open(key) as file:
            return checksum(file)

    def keys(self, folder: str) -> list[str]:
        top = str(self._root / folder)
        found: list[str] = []
        for parent, below, names in os.walk(top, followlinks=True):
            below[:] = [name for name in below if not name.startswith(".")]
            prefix = folder + parent.removeprefix(top)  # A Path would cost more than listing the folder does.
            found += (f"{prefix}/{name}" for name in names if not name.startswith("."))
        return sorted(found)

    def put(self, key: str, content: bytes) -> None:
        require_replaceable(key)
        with self._draft(key) as draft:
            _write(draft, content)
            draft.replace(self._root / key)
        _flush_folder((self._root / key).parent)

    def put_once(self, key: str, content: bytes | IO[bytes]) -> bool:
        with self._draft(key) as draft:
            _write(draft, content, _READ_ONLY)
            try:
                (self._root / key).hardlink_to(draft)
            except FileExistsError:
                return False
        return True

    def expose(self, key: str, as_key: str) -> str:
        with self._draft(as_key) as draft:
            draft.hardlink_to(self._root / key)
            draft.replace(self._root / as_key)
        return as_key

    def delete(self, key: str) -> None:
        require_replaceable(key)
        (self._root / key).unlink(missing_ok=True)
        with suppress(OSError):  # A folder goes with its last file.
            for folder in Path(key).parents[:-2]:
                (self._root / folder).rmdir()

    def locate(self, key: str) -> str:
        return str(self._root / key)

    def scan(self, keys: Sequence[str]) -> pl.LazyFrame:
        return pl.scan_parquet([self.locate(key) for key in keys], glob=False, hive_partitioning=False)

    @contextmanager
    def _draft(self, key: str) -> Iterator[Path]:
        """A hidden name on the key's own disk, which may not be the home's."""
        top, _, rest = key.partition("/")
        drafts = self._root / (top if rest else "") / _DRAFTS
        for folder in ((self._root / key).parent, drafts):
            if not folder.is_dir():  # One system call, where `mkdir` alone would make two.
                folder.mkdir(parents=True, exist_ok=True)
        self._sweep(drafts)
        draft = drafts / uuid.uuid4().hex
        try:
            yield draft
        except OSError as error:
            error.filename = error.filename or self.locate(key)
            raise
        finally:
            draft.unlink(missing_ok=True)

    def _sweep(self, drafts: Path) -> None:
        """Removes what killed writers left. Only age tells those from the drafts of a crawl that runs now."""
        for draft in () if drafts in self._swept else drafts.iterdir():
            with suppress(FileNotFoundError):
                if time.time() - draft.stat().st_ctime > _SECONDS_UNTIL_A_DRAFT_IS_ABANDONED:
                    draft.unlink()
        self._swept.add(drafts)


def _write(path: Path, content: bytes | IO[bytes], mode: int = 0o666) -> None:
    with open(path, "xb", io.DEFAULT_BUFFER_SIZE, opener=partial(os.open, mode=mode)) as file:
        if isinstance(content, bytes):
            file.write(content)
        else:
            shutil.copyfileobj(content, file)
        file.flush()
        os.fsync(file.fileno())


def _flush_folder(folder: Path) -> None:
    """Makes a rename outlast a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
