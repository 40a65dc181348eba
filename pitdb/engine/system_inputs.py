"""The platform's own records as frames, for the steps that publish them."""

import msgspec
import polars as pl

from pitdb.contract.dataset import LOG_SCHEMA, UNTYPED_ROWS, Dataset
from pitdb.contract.step import System
from pitdb.contract.table import Table
from pitdb.engine.dev import LOG, Counts, Dev
from pitdb.ingest.cache import ParseCache
from pitdb.store.ledger import read_ledger
from pitdb.store.parts import digest, require_sound
from pitdb.store.storage import Storage

_COUNTS_SCHEMA = pl.Schema({"table_name": pl.String} | dict.fromkeys(Counts.__struct_fields__, pl.Int64))


def checksum(kept: System, parsed: ParseCache, dev: Dev) -> str:
    match kept:
        case System.LOG:
            return digest([parsed.failures, parsed.rows_by_file(UNTYPED_ROWS), _step_logs(dev)])
        case System.COUNTS:
            return digest([parsed.rows_by_file(UNTYPED_ROWS), _counts(parsed, dev)])
        case System.ID_LEDGER:
            return ""  # Only the step that reads it adds to it, and gives the same ids afterwards.


def rows(kept: System, storage: Storage, parsed: ParseCache, dev: Dev) -> pl.LazyFrame:
    match kept:
        case System.LOG:
            require_sound(storage, _step_logs(dev))
            unreadable = [(file.source, None, file.cause, file.name, file.sha256) for file in parsed.failures]
            rejected = (storage.scan([key]).select(LOG_SCHEMA.names()).drop_nulls("reason") for key in _step_logs(dev))
            logs = [pl.LazyFrame(unreadable, LOG_SCHEMA, orient="row"), _untyped(storage, parsed, dev), *rejected]
            return pl.concat(logs).with_columns(pl.col("table_name").replace(_handed_on(dev)))
        case System.COUNTS:
            untyped = _untyped(storage, parsed, dev).group_by("table_name").agg(parsed=pl.len(), rejected=pl.len())
            seen = pl.LazyFrame(_counts(parsed, dev), _COUNTS_SCHEMA, orient="row")
            names, name = _handed_on(dev), pl.col("table_name")
            counted_again = pl.when(name.is_in(list(names))).then("loaded").fill_null(0)
            counts = pl.concat([seen, untyped], how="diagonal_relaxed")
            return counts.with_columns(pl.col("parsed", "loaded") - counted_again, name.replace(names))
        case System.ID_LEDGER:
            return read_ledger(storage).lazy()


def _handed_on(dev: Dev) -> dict[str, str]:
    """Each work table that is loaded again, with the table under whose name users find its rows."""
    loads = (pair for step in dev.catalog.steps for pair in step.loads.items())
    return {source.name: table.name for table, source in loads if isinstance(source, Table)}


def _step_logs(dev: Dev) -> list[str]:
    years = (built for step in dev.catalog.steps if step.loads for built in dev.built(step).values())
    return [part.key for built in years for part in built.parts.get(LOG, ())]


def _counts(parsed: ParseCache, dev: Dev) -> list[tuple[object, ...]]:
    """Several rows a table: what its step saw each year, and the repeats that the fold kept from it."""
    found: list[tuple[str, Counts]] = []
    for step in dev.catalog.steps:
        found += (pair for built in dev.built(step).values() for pair in built.counts.items())
        first_loaders = {dataset: table for table, dataset in reversed(list(step.loads.items()))}
        for dataset, table in first_loaders.items():
            if isinstance(dataset, Dataset):
                found.append((table.name, Counts(repeats := parsed.repeats(dataset), 0, repeats, 0)))
    return [(name, *msgspec.structs.astuple(counts)) for name, counts in found]


def _untyped(storage: Storage, parsed: ParseCache, dev: Dev) -> pl.LazyFrame:
    """Rows that could not be typed, under each table that loads their dataset (else the dataset's own name)."""
    if not (keys := list(parsed.rows_by_file(UNTYPED_ROWS))):
        return pl.LazyFrame(schema=LOG_SCHEMA)
    require_sound(storage, keys)
    pairs = [(dataset.name, table.name) for step in dev.catalog.steps for table, dataset in step.loads.items()]
    loaders = pl.LazyFrame(pairs, schema={"dataset": pl.String, "table_name": pl.String}, orient="row")
    named = storage.scan(keys).join(loaders, on="dataset", how="left")
    return named.with_columns(pl.col("table_name").fill_null(pl.col("dataset"))).select(LOG_SCHEMA.names())
