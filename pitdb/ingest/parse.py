"""Parses raw files into typed rows, in batches of bounded size, and folds them into the cache."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, groupby, islice
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec
import polars as pl

from pitdb.clock.instants import day_of
from pitdb.contract.dataset import CAPTURES, HISTORIES, ORIGIN, UNTYPED_ROWS, Dataset
from pitdb.contract.years import UNDATED, partition_year
from pitdb.datasets.prices import BARS
from pitdb.errors import DamagedArchive, DamagedCache, PitdbError
from pitdb.ingest.cache import YEAR, Failure, Folded, ParseCache, ParsedFile, ParsedSource, index_key, write_parsed
from pitdb.ingest.casting import typed
from pitdb.ingest.fold import LateCapture, fold_in
from pitdb.parallel import in_processes
from pitdb.progress import STAGE, progress
from pitdb.sources.capture import Capture
from pitdb.sources.registry import dataset_named, endpoint_named, providers
from pitdb.sources.repeating import repeated
from pitdb.store.archive import Archive, Entry, Segment
from pitdb.store.home import Home
from pitdb.store.parts import announce_damage
from pitdb.store.storage import Storage

_BATCH_BYTES = 64 << 20
_ENTRIES_AT_ONCE = 100_000
_TASK_BYTES = 96 << 20
_BYTES_PER_FILE = 50_000
"""What opening and parsing a file costs, however small it is, as the bytes that would take as long."""
_SHARE_BYTES = 400 << 20
_WORKER_BYTES = 1_400_000_000
_LONG_PAUSE = pl.duration(days=30)


class _Task(NamedTuple):
    entries: list[Entry]
    share: tuple[int, int] = (0, 1)


class _Piece(NamedTuple):
    dataset: Dataset
    rows: pl.DataFrame
    origin: tuple[object, ...]


@dataclass
class _Parsed:
    files: list[tuple[str, ParsedFile]] = field(default_factory=list)
    """Each with the name of its dataset."""
    failures: list[Failure] = field(default_factory=list)


def parse_source(home: Home, source: str, *, afresh: bool = False, listed: Sequence[Segment] = ()) -> ParsedSource:
    """The source's cache, brought up to date with its raw files. `listed` is the whole manifest, if that is at hand."""
    storage = home.storage
    cache = ParseCache(storage, every := listed or Archive(storage).segments())
    segments, unparsed = ([segment for segment in some if segment.source == source] for some in (every, cache.unparsed))
    before = cache.sources.get(source, ParsedSource(""))
    before, waiting = (ParsedSource(before.version), segments) if afresh else (before, unparsed)
    if not waiting:
        return before
    progress.info("Parsing %s", providers()[source].title, extra={STAGE: "Parsing the new files"})
    parsed = list(_parse_segments(home, waiting, cache.withdrawn))
    new: dict[str, list[ParsedFile]] = defaultdict(list)
    for name, file in chain.from_iterable(result.files for result in parsed):
        new[name].append(file)
    try:
        folded = {
            name: fold_in(storage, dataset_named(name), before.datasets.get(name, Folded()), new[name]) for name in new
        }
    except LateCapture:
        progress.info("A capture arrived out of order, so its source is parsed again")
        return parse_source(home, source, afresh=True, listed=every)
    except DamagedCache as damage:
        if afresh:
            raise
        announce_damage([damage.key])
        return parse_source(home, source, afresh=True, listed=every)
    failures = dict.fromkeys([*before.failures, *(failure for result in parsed for failure in result.failures)])
    after = ParsedSource(
        before.version, [segment.sha256 for segment in segments], before.datasets | folded, [*failures]
    )
    storage.put(index_key(source), msgspec.json.encode(after))
    return after


def _parse_segments(home: Home, segments: Sequence[Segment], withdrawn: Container[object]) -> Iterator[_Parsed]:
    entries = chain.from_iterable(map(Archive(home.storage).entries, segments))
    while some := list(islice(entries, _ENTRIES_AT_ONCE)):
        yield _Parsed([_stored(home.storage, CAPTURES, _captures(some))])
        some = [entry for entry in some if (entry.identity, entry.captured_at) not in withdrawn]
        workers = home.settings.working_bytes // _WORKER_BYTES
        yield from in_processes(partial(_parse_task, home.storage), list(_tasks(some)), workers)


def _tasks(entries: list[Entry]) -> Iterator[_Task]:
    """Work for one process each. A subject's captures stay together, so that the fold finds them in few files."""
    ordinary = []
    for entry in sorted(entries, key=lambda entry: (entry.endpoint, entry.url or entry.name or "")):
        if entry.size > _SHARE_BYTES and endpoint_named(entry.source, entry.endpoint).divisible:
            shares = entry.size // _SHARE_BYTES + 1
            yield from (_Task([entry], (number, shares)) for number in range(shares))
        else:
            ordinary.append(entry)
    costs = pl.Series([entry.size + _BYTES_PER_FILE for entry in ordinary], dtype=pl.Int64)
    for _, task in groupby(zip(costs.cum_sum() // _TASK_BYTES, ordinary, strict=True), key=lambda pair: pair[0]):
        yield _Task([entry for _, entry in task])


def _parse_task(storage: Storage, task: _Task) -> _Parsed:
    archive, batch = Archive(storage), _Batch(storage)
    for entry in task.entries:
        endpoint, own = endpoint_named(entry.source, entry.endpoint), _Batch(storage)
        try:
            with archive.open(entry.sha256) as body:
                capture = Capture(body, entry.captured_at, _name_of(entry), entry.url, entry.params, task.share)
                origin = (entry.source, entry.endpoint, entry.sha256, entry.captured_at, endpoint.symbol_date(capture))
                for dataset, rows in endpoint.parse(capture):
                    assert endpoint.can_yield(dataset), f"{endpoint.name} does not declare {dataset.name}"
                    own.add([_Piece(dataset, rows, origin)])
        except (DamagedArchive, OSError, MemoryError):
            raise
        except Exception as error:  # Bytes from outside can trip a parser in any way; the other files still load.
            failure = Failure(entry.source, _name_of(entry), entry.sha256, entry.identity, _cause_of(error))
            batch.parsed.failures.append(failure)
        else:  # Only now, so that a file that fails halfway leaves no rows behind.
            batch.parsed.files += own.parsed.files
            batch.add(own.pieces)
    batch.flush()
    return batch.parsed


class _Batch:
    """Small files are typed together, because a Polars call costs as much as a thousand rows."""

    def __init__(self, storage: Storage) -> None:
        self._storage, self._size = storage, 0.0
        self.pieces: list[_Piece] = []
        self.parsed = _Parsed()

    def add(self, pieces: Iterable[_Piece]) -> None:
        for piece in (piece for piece in pieces if piece.rows.height):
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
            made = {dataset: rows, UNTYPED_ROWS: pl.concat(logs).with_columns(dataset=pl.lit(dataset.name))}
            made |= {HISTORIES: _histories(dataset, rows)} if "symbol" in dataset.columns else {}
            self.parsed.files += (_stored(self._storage, *pair) for pair in made.items() if pair[1].height)


def _stored(storage: Storage, dataset: Dataset, rows: pl.DataFrame) -> tuple[str, ParsedFile]:
    by = dataset.dated_by
    year = partition_year(by, dataset.schema[by]) if by else pl.lit(UNDATED, pl.Int32)
    return dataset.name, write_parsed(storage, dataset, rows.select(*dataset.schema, year.alias(YEAR)))


def _with_origin(pieces: list[_Piece]) -> pl.DataFrame:
    origins = repeated([piece.origin for piece in pieces], pl.Schema(ORIGIN), [piece.rows.height for piece in pieces])
    return pl.concat(piece.rows for piece in pieces).drop(*ORIGIN, strict=False).rechunk().hstack(origins)


def _histories(dataset: Dataset, rows: pl.DataFrame) -> pl.DataFrame:
    day = pl.col(dataset.dated_by or "symbol_date")
    if dataset.dated_by and dataset.schema[dataset.dated_by] != pl.Date:
        day = day_of(day)
    file, rows = ("symbol", *ORIGIN), rows.drop_nulls(["symbol_date", "symbol"])
    days = {"dataset": pl.lit(dataset.name), "first_date": day.min(), "last_date": day.max()}
    if dataset is not BARS:
        return rows.group_by(file, maintain_order=True).agg(**days, first_bar=pl.lit(None, pl.String))
    ordered = rows.with_columns(_file=pl.struct(file).hash()).sort("_file", "date")
    part = ((pl.col("_file") != pl.col("_file").shift()) | (day.diff() > _LONG_PAUSE)).fill_null(True).cum_sum()
    firsts = pl.first("close", "volume", "basis")
    parts = ordered.group_by(part.alias("_part"), maintain_order=True).agg(pl.first(*file), firsts, **days)
    is_telling = (pl.col("basis") == "raw") & (pl.col("volume") > 0)
    first_bar = pl.when(is_telling).then(pl.concat_str("first_date", "close", "volume", separator=" "))
    return parts.with_columns(first_bar=first_bar)


def _captures(entries: list[Entry]) -> pl.DataFrame:
    named = {name: [getattr(entry, name, None) for entry in entries] for name in CAPTURES.schema}
    named["symbol"] = [entry.params.get("symbol") for entry in entries]
    return pl.DataFrame(named | {"raw_sha256": [entry.sha256 for entry in entries]}, CAPTURES.schema)


def _name_of(entry: Entry) -> str:
    return entry.name or urlsplit(entry.url or "").path.rpartition("/")[2]


def _cause_of(error: Exception) -> str:
    first_line = str(error).strip().partition("\n")[0][:300]
    return first_line if isinstance(error, PitdbError) else f"it is not in the expected layout ({first_line})"
