"""Immutable Parquet files, named by their checksum."""

import hashlib
import io
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TypeVar

import msgspec
import polars as pl

from pitdb.errors import DamagedArchive, DamagedCache
from pitdb.progress import counted, progress
from pitdb.store.storage import Storage

T = TypeVar("T")

ROW_GROUP_SIZE = 65_536
_ZSTD_LEVEL = 1
"""A third faster than the default, for files 5% larger."""


class Part(msgspec.Struct, frozen=True):
    key: str
    sha256: str
    rows: int
    year: int


def write_part(
    storage: Storage, folder: str, rows: pl.DataFrame | pl.LazyFrame, year: int, group_size: int = ROW_GROUP_SIZE
) -> Part:
    """The stored file. Equal rows give equal bytes, and lazy rows are streamed, never all in memory."""
    buffer = io.BytesIO()
    rows.lazy().sink_parquet(buffer, compression_level=_ZSTD_LEVEL, row_group_size=group_size, engine="streaming")
    content = buffer.getvalue()
    sha256 = hashlib.sha256(content).hexdigest()
    key = f"{folder}/{sha256}.parquet"
    if not storage.exists(key):
        storage.put_once(key, content)
    elif storage.sha256(key) != sha256:
        storage.put(key, content)
    height = (
        rows.height if isinstance(rows, pl.DataFrame) else pl.scan_parquet(content).select(pl.len()).collect().item()
    )
    return Part(key, sha256, height, year)


def read_part(storage: Storage, part: Part) -> pl.DataFrame:
    """Proven against its checksum."""
    content = storage.read(part.key)
    if hashlib.sha256(content).hexdigest() != part.sha256:
        raise DamagedArchive(f"{part.key} does not match its checksum. Run `pitdb rebuild`.")
    return pl.read_parquet(content)


def is_sound(storage: Storage, key: str) -> bool:
    """Whether the file is there, and has the checksum that it is named by."""
    return storage.exists(key) and key.endswith(f"/{storage.sha256(key)}.parquet")


def require_sound(storage: Storage, keys: Iterable[str]) -> None:
    for key in keys:
        if not is_sound(storage, key):
            raise DamagedCache(key)


def announce_damage(keys: Sequence[str]) -> None:
    if keys:
        others = f" (and {counted(len(keys) - 1, 'other file')})" if keys[1:] else ""
        progress.warning("%s%s is missing or damaged, and is made again from raw/.", keys[0], others)


def read_index(storage: Storage, key: str, kind: type[T]) -> T | None:
    """A cache's list of its files. None if there is none that this pitdb can read, which only means more work."""
    try:
        return msgspec.json.decode(storage.read(key), type=kind)
    except (FileNotFoundError, msgspec.ValidationError):
        return None
    except (msgspec.DecodeError, UnicodeDecodeError):
        _announce_once(storage.locate(key))
        return None


@cache
def _announce_once(location: str) -> None:
    """An index is read many times before it is written again."""
    announce_damage([location])


def digest(value: object) -> str:
    """A checksum of anything that can be written as JSON."""
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()
