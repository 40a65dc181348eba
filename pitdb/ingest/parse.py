"""Parses a segment of the manifest into the cache, in batches of bounded size."""

from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec
import polars as pl

from pitdb.clock.instants import as_day, day_of
from pitdb.contract.dataset import HISTORIES, ORIGIN, Dataset
from pitdb.contract.years import UNDATED, partition_year
from pitdb.errors import DamagedArchive, PitdbError
from pitdb.ingest.cache import PARSED, YEAR, Failure, ParsedFile, ParsedSegment, index_key, slices_of
from pitdb.ingest.casting import typed
from pitdb.limits import THREADS
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Endpoint
from pitdb.sources.registry import endpoint_named
from pitdb.sources.repeating import repeated
from pitdb.store.archive import Archive, Entry, Segment
from pitdb.store.parts import write_part
from pitdb.store.storage import Storage

_BATCH_BYTES = 64 << 20
_ROW_GROUP_SIZE = 16_384
"""Small, since a step reads one year of a batch that holds dozens."""


class _Piece(NamedTuple):
    dataset: Dataset
    rows: pl.DataFrame
    origin: tuple[object, ...]


class _Batch:
    """Small files are typed together, because a Polars call costs as much as a thousand rows."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._size = 0.0
        self.pieces: list[_Piece] = []
        self.written = ParsedSegment()

    def add(self, piece: _Piece) -> None:
        self.pieces.append(piece)
        self._size += piece.rows.estimated_size()
        if self._size > _BATCH_BYTES:
            self.flush()

    def flush(self) -> None:
        alike: dict[Dataset, dict[object, list[_Piece]]] = defaultdict(lambda: defaultdict(list))
        for piece in self.pieces:
            alike[piece.dataset][*piece.rows.columns, *piece.rows.dtypes].append(piece)
        self.pieces, self._size = [], 0
        for dataset, groups in alike.items():
            sound, logs = zip(*(typed(dataset, _with_origin(group)) for group in groups.values()), strict=True)
            rows = pl.concat(sound)
            self._write(dataset, rows)
            self._write_log(pl.concat(logs).with_columns(dataset=pl.lit(dataset.name)))
            if "symbol" in dataset.columns:
                self._write(HISTORIES, _histories(dataset, rows))

    def _write(self, dataset: Dataset, rows: pl.DataFrame) -> None:
        if rows.is_empty():
            return
        by = dataset.dated_by
        year = partition_year(by, dataset.schema[by]) if by else pl.lit(UNDATED, pl.Int32)
        rows = rows.with_columns(year.alias(YEAR)).sort(YEAR, maintain_order=True)
        folder = f"{PARSED}/{dataset.name}"
        slices = (
            write_part(self._storage, folder, slices_of(dataset, rows), UNDATED) if dataset.skip_repeats_of else None
        )
        part = write_part(self._storage, folder, rows, UNDATED, _ROW_GROUP_SIZE)
        self.written.files.append(ParsedFile(dataset.name, part, rows[YEAR].unique().sort().to_list(), slices))

    def _write_log(self, log: pl.DataFrame) -> None:
        if log.height:
            self.written.logs.append(write_part(self._storage, f"{PARSED}/log", log, UNDATED))


def parse_segments(storage: Storage, segments: Iterable[Segment]) -> list[ParsedSegment]:
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(partial(parse_segment, storage), segments))


def parse_segment(storage: Storage, segment: Segment) -> ParsedSegment:
    archive, batch = Archive(storage), _Batch(storage)
    for entry in archive.entries(segment):
        endpoint = endpoint_named(entry.source, entry.endpoint)
        try:
            own = _parse_entry(storage, archive, endpoint, entry)
        except (DamagedArchive, OSError, MemoryError):
            raise
        except Exception as error:  # Bytes from outside can trip a parser in any way; the other files still load.
            batch.written.failures.append(
                Failure(entry.source, _name_of(entry), entry.sha256, entry.identity, _cause_of(error))
            )
            continue
        batch.written.extend(own.written)
        for piece in own.pieces:
            batch.add(piece)
    batch.flush()
    storage.put(index_key(segment), msgspec.json.encode(batch.written))
    return batch.written


def _parse_entry(storage: Storage, archive: Archive, endpoint: Endpoint, entry: Entry) -> _Batch:
    """In a batch of its own, so that a file that fails halfway leaves no rows behind."""
    own = _Batch(storage)
    symbol_date = as_day(entry.captured_at) if endpoint.symbols_of == "capture_day" else None
    origin = (entry.source, entry.endpoint, entry.sha256, entry.captured_at, symbol_date)
    with archive.open(entry.sha256) as body:
        for dataset, rows in endpoint.parse(Capture(body, entry.captured_at, _name_of(entry), entry.url, entry.params)):
            assert dataset in endpoint.yields, f"{endpoint.name} does not declare {dataset.name}"
            if rows.height:
                own.add(_Piece(dataset, rows, origin))
    return own


def _with_origin(pieces: list[_Piece]) -> pl.DataFrame:
    origins = repeated([each.origin for each in pieces], pl.Schema(ORIGIN), [each.rows.height for each in pieces])
    return pl.concat(each.rows for each in pieces).drop(*ORIGIN, strict=False).rechunk().hstack(origins)


def _histories(dataset: Dataset, rows: pl.DataFrame) -> pl.DataFrame:
    day = pl.col(dataset.dated_by or "symbol_date")
    if dataset.dated_by and dataset.schema[dataset.dated_by] != pl.Date:
        day = day_of(day)
    return (
        rows.drop_nulls(["symbol_date", "symbol"])
        .group_by("symbol", *ORIGIN, maintain_order=True)
        .agg(dataset=pl.lit(dataset.name), first_date=day.min(), last_date=day.max())
        .select(HISTORIES.schema.names())
    )


def _name_of(entry: Entry) -> str:
    return entry.name or urlsplit(entry.url or "").path.rpartition("/")[2]


def _cause_of(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0][:300]
    return first_line if isinstance(error, PitdbError) else f"it is not in the expected layout ({first_line})"
