"""The cache of parsed rows: which files hold which dataset's years. Deleting it loses nothing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

import msgspec
import polars as pl

from pitdb.code_version import code_version
from pitdb.contract.dataset import Dataset
from pitdb.sources.registry import endpoints
from pitdb.store.archive import Segment
from pitdb.store.parts import Part
from pitdb.store.storage import Storage

PARSED = "parsed"
YEAR = "_year"
_INDEX = f"{PARSED}/index"
_SLICE = ("subject", "captured_at", "raw_sha256")


class ParsedFile(msgspec.Struct, frozen=True):
    dataset: str
    part: Part
    years: list[int]
    slices: Part | None
    """For a dataset that skips repeats: a checksum of each capture's rows, by subject and year."""


class Failure(msgspec.Struct, frozen=True):
    source: str
    name: str
    sha256: str
    identity: str
    cause: str


class ParsedSegment(msgspec.Struct):
    files: list[ParsedFile] = []
    logs: list[Part] = []
    failures: list[Failure] = []

    def extend(self, other: "ParsedSegment") -> None:
        self.files += other.files
        self.logs += other.logs
        self.failures += other.failures


def index_key(segment: Segment) -> str:
    return f"{_INDEX}/{segment.sha256}-{_parser_version(segment.source)}.json"


@cache
def _parser_version(source: str) -> str:
    modules = {each.parse.__module__ for (name, _), each in endpoints().items() if name == source}
    return code_version("pitdb.ingest.parse", *sorted(modules))


def unparsed(storage: Storage, segments: Iterable[Segment]) -> list[Segment]:
    done = set(storage.keys(_INDEX))
    return [segment for segment in segments if index_key(segment) not in done]


def slices_of(dataset: Dataset, rows: pl.DataFrame) -> pl.DataFrame:
    assert dataset.skip_repeats_of
    content = pl.struct(*dataset.columns).hash()
    return (
        rows.group_by(YEAR, pl.col(dataset.skip_repeats_of).alias("subject"), "captured_at", "raw_sha256")
        .agg(rows=pl.len(), content=content.sum())
        .sort(YEAR, *_SLICE)
    )


class ParsedIndex:
    def __init__(self, storage: Storage, segments: Sequence[Segment]) -> None:
        self._storage = storage
        self.unparsed = unparsed(storage, segments)
        waiting = set(self.unparsed)
        whole = ParsedSegment()
        for segment in segments:
            if segment not in waiting:
                whole.extend(msgspec.json.decode(storage.read(index_key(segment)), type=ParsedSegment))
        self.logs, self.failures = whole.logs, whole.failures
        self.parts = [*whole.logs, *(part for file in whole.files for part in (file.part, file.slices) if part)]
        self._files: dict[str, dict[int, list[ParsedFile]]] = defaultdict(lambda: defaultdict(list))
        for file in whole.files:
            for year in file.years:
                self._files[file.dataset][year].append(file)
        self._slices: dict[Dataset, pl.DataFrame] = {}

    def years(self, dataset: Dataset) -> list[int]:
        return sorted(self._files[dataset.name])

    def checksum(self, dataset: Dataset, years: Sequence[int]) -> object:
        if dataset.skip_repeats_of and years:
            fresh = self._slices_in(dataset, years).filter(~pl.col("repeat"))
            return fresh.select(pl.struct(*_SLICE, "content").hash().sum()).item()
        return [file.part.sha256 for file in self._files_of(dataset, years)]

    def scan(self, dataset: Dataset, years: Sequence[int]) -> pl.LazyFrame:
        if not years:
            return pl.LazyFrame(schema=dataset.schema)
        if dataset.skip_repeats_of:
            return self._scan_fresh(dataset, years).drop(YEAR)
        files = [file.part.key for file in self._files_of(dataset, years)]
        return self._storage.scan(files).filter(pl.col(YEAR).is_between(min(years), max(years))).drop(YEAR)

    def repeats(self, dataset: Dataset) -> int:
        """How many rows `scan` leaves out."""
        if not (dataset.skip_repeats_of and (years := self.years(dataset))):
            return 0
        return int(self._slices_in(dataset, years).filter("repeat")["rows"].sum())

    def _files_of(self, dataset: Dataset, years: Iterable[int]) -> list[ParsedFile]:
        by_year = self._files[dataset.name]
        return list({id(file): file for year in years for file in by_year.get(year, ())}.values())

    def _scan_fresh(self, dataset: Dataset, years: Sequence[int]) -> pl.LazyFrame:
        assert dataset.skip_repeats_of
        scans = []
        for (key,), slices in self._slices_in(dataset, years).sort("order").group_by("file", maintain_order=True):
            repeats = slices.filter("repeat").select(YEAR, *_SLICE).rename({"subject": dataset.skip_repeats_of})
            if repeats.height < slices.height:
                rows = self._storage.scan([key]).filter(pl.col(YEAR).is_between(min(years), max(years)))
                if repeats.height:
                    rows = rows.join(repeats.lazy(), on=repeats.columns, how="anti", maintain_order="left")
                scans.append(rows)
        return pl.concat(scans)

    def _slices_in(self, dataset: Dataset, years: Sequence[int]) -> pl.DataFrame:
        if dataset not in self._slices:
            files = {file.part.key: file.slices for file in self._files_of(dataset, self.years(dataset))}
            slices = pl.concat(
                self._storage.scan([part.key]).with_columns(file=pl.lit(key), order=order)
                for order, (key, part) in enumerate(sorted(files.items()))
                if part
            )
            same = (pl.col(name) == pl.col(name).shift() for name in (YEAR, "subject", "content", "rows"))
            ordered = slices.sort(YEAR, *_SLICE, "order")
            self._slices[dataset] = ordered.with_columns(repeat=pl.all_horizontal(same).fill_null(False)).collect()
        return self._slices[dataset].filter(pl.col(YEAR).is_between(min(years), max(years)))
