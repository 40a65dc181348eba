"""The parse cache: for each source, the files that hold its datasets' folded rows. Deleting it loses nothing."""

from collections.abc import Collection, Container, Iterable, Sequence
from datetime import datetime
from functools import cache

import msgspec
import polars as pl

from pitdb.code_version import code_version
from pitdb.contract.dataset import Dataset
from pitdb.contract.years import UNDATED
from pitdb.sources.registry import endpoints
from pitdb.store.archive import Archive, Segment
from pitdb.store.parts import digest, read_index, write_part
from pitdb.store.storage import Storage
from pitdb.store.withdrawals import Withdrawals

PARSED = "parsed"
YEAR = "_year"
_ROW_GROUP_SIZE = 16_384
"""Small, since a step reads one year of a file that holds dozens."""


class ParsedFile(msgspec.Struct, frozen=True):
    key: str
    rows_by_year: dict[int, int]

    @property
    def rows(self) -> int:
        return sum(self.rows_by_year.values())


class Folded(msgspec.Struct, frozen=True):
    """One dataset of one source."""

    files: list[ParsedFile] = []
    repeats: int = 0
    """How many rows the fold has dropped."""
    last_repeat_at: datetime | None = None


class Failure(msgspec.Struct, frozen=True):
    """A raw file that could not be parsed."""

    source: str
    name: str
    sha256: str
    identity: str
    cause: str


class ParsedSource(msgspec.Struct, frozen=True):
    version: str
    """Of its parsers, and of what is withdrawn: rows that were folded in cannot be taken out again."""
    segments: list[str] = []
    datasets: dict[str, Folded] = {}
    failures: list[Failure] = []

    @property
    def files(self) -> list[str]:
        return [file.key for folded in self.datasets.values() for file in folded.files]


def index_key(source: str) -> str:
    return f"{PARSED}/{source}.json"


@cache
def parser_version(source: str) -> str:
    modules = {endpoint.parse.__module__ for (name, _), endpoint in endpoints().items() if name == source}
    return code_version("pitdb.ingest.parse", *sorted(modules))


def write_parsed(storage: Storage, dataset: Dataset, rows: pl.DataFrame) -> ParsedFile:
    """The stored file of rows that have their `YEAR`."""
    part = write_part(
        storage, f"{PARSED}/{dataset.name}", rows.sort(YEAR, maintain_order=True), UNDATED, _ROW_GROUP_SIZE
    )
    return ParsedFile(part.key, dict(rows[YEAR].value_counts().sort(YEAR).iter_rows()))


class ParseCache:
    def __init__(self, storage: Storage, segments: Sequence[Segment]) -> None:
        listed = {segment.sha256 for segment in segments}
        self.withdrawn = Withdrawals(Archive(storage), segments).in_force()
        self.sources: dict[str, ParsedSource] = {}
        for source in sorted({segment.source for segment in segments}):
            found, version = read_index(storage, index_key(source), ParsedSource), parser_version(source)
            if withdrawn := sorted(key for key, record in self.withdrawn.items() if record.reading.source == source):
                version += digest(withdrawn)
            holds = found and found.version == version and listed.issuperset(found.segments)
            self.sources[source] = found if found and holds else ParsedSource(version)
        done = {sha256 for parsed in self.sources.values() for sha256 in parsed.segments}
        self.unparsed = [segment for segment in segments if segment.sha256 not in done]
        self.failures = [failure for parsed in self.sources.values() for failure in parsed.failures]

    def rows_by_file(self, dataset: Dataset, years: Container[int] | None = None) -> dict[str, int]:
        """The files that have rows in those years, and how many."""
        counts = {
            file.key: sum(rows for year, rows in file.rows_by_year.items() if years is None or year in years)
            for folded in self._folded(dataset)
            for file in folded.files
        }
        return {key: rows for key, rows in counts.items() if rows}

    def years(self, dataset: Dataset) -> set[int]:
        return {year for folded in self._folded(dataset) for file in folded.files for year in file.rows_by_year}

    def repeats(self, dataset: Dataset) -> int:
        return sum(folded.repeats for folded in self._folded(dataset))

    def files(self) -> list[str]:
        return [key for parsed in self.sources.values() for key in parsed.files]

    def keys(self) -> list[str]:
        return [*map(index_key, self.sources), *self.files()]

    def sources_of(self, files: Collection[str]) -> list[str]:
        return [source for source, parsed in self.sources.items() if not set(files).isdisjoint(parsed.files)]

    def _folded(self, dataset: Dataset) -> Iterable[Folded]:
        return (parsed.datasets[dataset.name] for parsed in self.sources.values() if dataset.name in parsed.datasets)
