"""What each year of each step sees, its fingerprint, and so what is stale."""

from collections.abc import Iterable
from datetime import date, datetime
from functools import cached_property

import polars as pl

from pitdb.clock.instants import INSTANT
from pitdb.code_version import code_version
from pitdb.contract.dataset import Dataset
from pitdb.contract.step import Books, Inputs, Step, Use
from pitdb.contract.table import Table
from pitdb.contract.visibility import as_stored_at
from pitdb.contract.years import FIRST_YEAR, UNDATED, partition_year
from pitdb.engine import catalog, system_inputs
from pitdb.engine.dev import Dev
from pitdb.ingest.cache import ParsedIndex
from pitdb.store.archive import Archive
from pitdb.store.home import Home
from pitdb.store.ledger import read_ledger
from pitdb.store.parts import Part, digest

_NARROWED: dict[object, tuple[list[Part], object]] = {}
"""The latest checksum of each narrowed input, with the files that it is of. A build makes many workspaces."""


class Workspace:
    """A home's build, as of the raw files that it had when this was made."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.storage = home.storage
        self.segments = Archive(self.storage).segments()
        self.dev = Dev(self.storage)
        self._undated: dict[tuple[Part, ...], pl.DataFrame] = {}
        self._configured: dict[Step, Step] = {}

    @cached_property
    def parsed(self) -> ParsedIndex:
        return ParsedIndex(self.storage, self.segments)

    def as_configured(self, step: Step) -> Step:
        if step.configure and step not in self._configured:
            self._configured[step] = step.configure(self.home.settings, self.home.path)
        return self._configured.get(step, step)

    def stale(self) -> dict[Step, list[int]]:
        """The one answer for the command line, the sensor and the release gate."""
        return {step: years for step in catalog.steps() if (years := self.stale_years(step))}

    def stale_years(self, step: Step) -> list[int]:
        wanted = {year: self.fingerprint(step, year) for year in self.years(step)}
        built = {year: each.fingerprint for year, each in self.dev.built(step).items()}
        return sorted(year for year in wanted.keys() | built.keys() if wanted.get(year) != built.get(year))

    def years(self, step: Step) -> list[int]:
        if not step.yearly:
            return [UNDATED]
        leading = step.uses[: len(step.loads) or 1]
        return sorted({year for use in leading for year in self._years_of(use)})

    def fingerprint(self, step: Step, year: int) -> str:
        code = code_version(step.build.__module__, "pitdb.engine.materialize")
        return digest([code, self.as_configured(step).version, year, [self._checksum(use, year) for use in step.uses]])

    def inputs(self, step: Step, year: int, cutoff: datetime | None = None) -> Inputs:
        """With a cutoff, tables lose everything later before they are narrowed, so that no window can keep it."""
        return Inputs({use.input: self._scan(use, year, cutoff) for use in step.uses}, year)

    def _years_of(self, use: Use) -> list[int]:
        if isinstance(use.input, Dataset):
            return self.parsed.years(use.input)
        assert isinstance(use.input, Table)
        return sorted({part.year for part in self.dev.parts(use.input)})

    def _seen_years(self, use: Use, year: int) -> list[int]:
        seen = range(year - use.back, year + use.ahead + 1)
        return [each for each in self._years_of(use) if UNDATED in (year, each) or each in seen]

    def _checksum(self, use: Use, year: int) -> object:
        match use.input:
            case Dataset() as dataset:
                return self.parsed.checksum(dataset, self._seen_years(use, year))
            case Table() as table if use.narrows:
                parts, known = self.dev.parts(table), _NARROWED.get((use, year))
                if known is None or known[0] != parts:
                    rows = self._narrow(table, use, year)
                    known = _NARROWED[use, year] = parts, [rows.height, rows.hash_rows().sum()]
                return known[1]
            case Table() as table:
                return [part.sha256 for part in self.dev.parts(table, self._seen_years(use, year))]
            case Books.MANIFEST:
                return [segment.sha256 for segment in self.segments]
            case Books.LOG:
                return [self.parsed.failures, self.parsed.logs, system_inputs.log_parts(self.dev)]
            case Books.COUNTS:
                return [self.parsed.logs, system_inputs.step_counts(self.dev), system_inputs.repeat_counts(self.parsed)]
            case Books.ID_LEDGER:
                return None  # Only the step that reads it adds to it, and gives the same ids afterwards.

    def _scan(self, use: Use, year: int, cutoff: datetime | None) -> pl.LazyFrame:
        match use.input:
            case Dataset() as dataset:
                return self.parsed.scan(dataset, self._seen_years(use, year))
            case Table() as table if use.narrows:
                return self._narrow(table, use, year, cutoff).lazy()
            case Table() as table:
                rows = self.dev.scan(table, self.dev.parts(table, self._seen_years(use, year)))
                return as_stored_at(rows, table.hindsight, cutoff) if cutoff else rows
            case Books.MANIFEST:
                return system_inputs.manifest(self.storage, self.segments)
            case Books.LOG:
                return system_inputs.log(self.storage, self.parsed, self.dev)
            case Books.COUNTS:
                return system_inputs.counts(self.storage, self.parsed, self.dev)
            case Books.ID_LEDGER:
                return read_ledger(self.storage).lazy()

    def _narrow(self, table: Table, use: Use, year: int, cutoff: datetime | None = None) -> pl.DataFrame:
        parts = tuple(self.dev.parts(table))
        if parts not in self._undated or not parts:
            self._undated[parts] = self.dev.scan(table).collect()
        rows = self._undated[parts] if parts else table.empty()
        if cutoff:
            rows = as_stored_at(rows.lazy(), table.hindsight, cutoff).collect()
        if use.known_by_then and year != UNDATED:
            rows = rows.filter(partition_year("available_at", INSTANT) <= year + use.ahead)
        if use.during and year != UNDATED:
            rows = _spans_during(rows, *use.during, years=(year - use.back, year + use.ahead))
        return rows.select(use.columns) if use.columns else rows


def _spans_during(spans: pl.DataFrame, start: str, end: str, years: Iterable[int]) -> pl.DataFrame:
    first_year, last_year = years
    first = date.min if first_year <= FIRST_YEAR else date(first_year, 1, 1)
    last = date(last_year, 12, 31)
    touching = spans.filter(pl.col(start).fill_null(first) <= last, pl.col(end).fill_null(last) >= first)
    return touching.with_columns(pl.when(pl.col(end) <= last).then(pl.col(end)).alias(end))
