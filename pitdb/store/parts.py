"""Immutable Parquet files, named by their checksum."""

import hashlib
import io

import msgspec
import polars as pl

from pitdb.errors import DamagedArchive
from pitdb.store.storage import Storage

ROW_GROUP_SIZE = 65_536
_ZSTD_LEVEL = 1
"""A third faster than the default, for files 5% larger."""


class Part(msgspec.Struct, frozen=True):
    key: str
    sha256: str
    rows: int
    year: int


def write_part(storage: Storage, folder: str, rows: pl.DataFrame, year: int, group_size: int = ROW_GROUP_SIZE) -> Part:
    """Equal rows give equal bytes, and a sound file that is there already is left alone."""
    buffer = io.BytesIO()
    rows.rechunk().write_parquet(buffer, compression_level=_ZSTD_LEVEL, row_group_size=group_size)
    content = buffer.getvalue()
    sha256 = hashlib.sha256(content).hexdigest()
    key = f"{folder}/{sha256}.parquet"
    if not storage.exists(key):
        storage.put_once(key, content)
    elif storage.sha256(key) != sha256:
        storage.put(key, content)
    return Part(key, sha256, rows.height, year)


def read_part(storage: Storage, part: Part) -> pl.DataFrame:
    """Proven against its checksum."""
    content = storage.read(part.key)
    if hashlib.sha256(content).hexdigest() != part.sha256:
        raise DamagedArchive(f"{part.key} does not match its checksum. Run `pitdb rebuild`.")
    return pl.read_parquet(content)


def digest(value: object) -> str:
    """A checksum of anything that can be written as JSON."""
    return hashlib.sha256(msgspec.json.encode(value, order="deterministic")).hexdigest()
