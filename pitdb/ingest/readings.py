"""Finds what the manifest says of some raw files, without reading all of it."""

import polars as pl

from pitdb.contract.dataset import CAPTURES
from pitdb.ingest.cache import ParseCache, index_key
from pitdb.store.archive import Archive
from pitdb.store.parts import announce_damage, is_sound
from pitdb.store.storage import Storage
from pitdb.store.withdrawals import Reading

_SCHEMA = pl.Schema(
    {name: CAPTURES.schema.get(name, pl.String) for name in Reading.__struct_fields__} | {"is_dated": pl.Boolean}
)


def readings_where(storage: Storage, condition: pl.Expr) -> list[Reading]:
    """The readings whose fields meet the condition, oldest first. The caller holds the build lock."""
    archive = Archive(storage)
    cache = ParseCache(storage, archive.segments())
    files = list(cache.rows_by_file(CAPTURES))
    if damaged := [key for key in files if not is_sound(storage, key)]:
        announce_damage(damaged)
        for source in cache.sources_of(damaged):
            storage.delete(index_key(source))
        return readings_where(storage, condition)
    unparsed = [Reading.of(entry) for segment in cache.unparsed for entry in archive.entries(segment)]
    rows = pl.LazyFrame({name: [getattr(reading, name) for reading in unparsed] for name in _SCHEMA}, _SCHEMA)
    if files:
        named = {"sha256": pl.col("raw_sha256"), "is_dated": pl.col("captured_at") != pl.col("ingested_at")}
        rows = pl.concat([storage.scan(files).with_columns(**named).select(_SCHEMA.names()), rows])
    return [Reading(*row) for row in rows.filter(condition).sort("captured_at", "identity").collect().iter_rows()]
