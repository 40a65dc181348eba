"""The platform's own records as frames, for the steps that publish them."""

import io
from collections.abc import Sequence
from typing import get_type_hints

import msgspec
import polars as pl

from pitdb.contract.dataset import LOG_SCHEMA
from pitdb.engine import catalog
from pitdb.engine.dev import Counts, Dev
from pitdb.ingest.cache import ParsedIndex
from pitdb.store.archive import Archive, Entry, Segment
from pitdb.store.parts import Part
from pitdb.store.storage import Storage

_COUNTS_SCHEMA = pl.Schema({"table_name": pl.String} | dict.fromkeys(Counts.__struct_fields__, pl.Int64))
_ENTRY_SCHEMA = pl.Schema(
    {name: pl.Int64 if kind is int else pl.String for name, kind in get_type_hints(Entry).items()}
    | {"params": pl.Struct({"symbol": pl.String})}
)


def manifest(storage: Storage, segments: Sequence[Segment]) -> pl.LazyFrame:
    archive = Archive(storage)
    lines = b"".join(archive.segment_lines(segment) for segment in segments)
    return pl.scan_ndjson(io.BytesIO(lines), schema=_ENTRY_SCHEMA) if lines else pl.LazyFrame(schema=_ENTRY_SCHEMA)


def log_parts(dev: Dev) -> list[Part]:
    return [each.log for step in catalog.steps() if step.loads for each in dev.built(step).values() if each.log]


def log(storage: Storage, parsed: ParsedIndex, dev: Dev) -> pl.LazyFrame:
    unreadable = [(each.source, None, each.cause, each.name, each.sha256) for each in parsed.failures]
    logs = [pl.LazyFrame(unreadable, schema=LOG_SCHEMA, orient="row"), _parse_log(storage, parsed)]
    if parts := log_parts(dev):
        logs.append(storage.scan([part.key for part in parts]))
    return pl.concat(logs)


def step_counts(dev: Dev) -> list[tuple[object, ...]]:
    return [
        (name, *msgspec.structs.astuple(counts))
        for step in catalog.steps()
        for built in dev.built(step).values()
        for name, counts in built.counts.items()
    ]


def repeat_counts(parsed: ParsedIndex) -> list[tuple[object, ...]]:
    repeats = {table.name: parsed.repeats(dataset) for step in catalog.steps() for table, dataset in step.loads.items()}
    return [(name, rows, 0, rows, 0) for name, rows in repeats.items()]


def counts(storage: Storage, parsed: ParsedIndex, dev: Dev) -> pl.LazyFrame:
    """Several rows a table: what its step saw each year, and what never reached the step."""
    seen = pl.LazyFrame([*step_counts(dev), *repeat_counts(parsed)], schema=_COUNTS_SCHEMA, orient="row")
    untyped = _parse_log(storage, parsed).group_by("table_name").agg(parsed=pl.len(), rejected=pl.len())
    return pl.concat([seen, untyped], how="diagonal_relaxed")


def _parse_log(storage: Storage, parsed: ParsedIndex) -> pl.LazyFrame:
    """Rows that could not be typed, under each table that loads their dataset (else the dataset's own name)."""
    if not parsed.logs:
        return pl.LazyFrame(schema=LOG_SCHEMA)
    pairs = [(dataset.name, table.name) for step in catalog.steps() for table, dataset in step.loads.items()]
    loaders = pl.LazyFrame(pairs, schema={"dataset": pl.String, "table_name": pl.String}, orient="row")
    return (
        storage.scan([part.key for part in parsed.logs])
        .join(loaders, on="dataset", how="left")
        .with_columns(pl.col("table_name").fill_null(pl.col("dataset")))
        .select(LOG_SCHEMA.names())
    )
