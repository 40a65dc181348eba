"""Which files each year of each step is made from, and so what is stale."""

from collections.abc import Iterable
from functools import cached_property

import polars as pl

from pitdb.code_version import code_version
from pitdb.contract.dataset import Dataset
from pitdb.contract.step import Step, System, Use
from pitdb.contract.table import Table
from pitdb.contract.years import UNDATED
from pitdb.engine import system_inputs
from pitdb.engine.catalog import Catalog, catalog_of
from pitdb.engine.dev import Dev, Recipe
from pitdb.ingest.cache import ParseCache, ParsedSource
from pitdb.ingest.declarations import declarations_in
from pitdb.ingest.parse import parse_source
from pitdb.store.archive import Archive
from pitdb.store.home import Home
from pitdb.store.parts import require_sound

_SHAPES_EVERY_TABLE = ("pitdb.engine.running", "pitdb.engine.splice", "pitdb.engine.views", "pitdb.store.parts")


def code_version_of(configured: Step) -> str:
    return code_version(configured.build.__module__, alone=_SHAPES_EVERY_TABLE) + configured.version


class Workspace:
    """A home's build, as of the raw files that it had when this was made."""

    def __init__(self, home: Home) -> None:
        self.home, self.storage = home, home.storage
        self.segments = Archive(self.storage).segments()
        self._configured: dict[Step, Step] = {}
        self._sound: set[str] = set()
        self._undated: dict[str, pl.DataFrame] = {}

    @cached_property
    def parsed(self) -> ParseCache:
        return ParseCache(self.storage, self.segments)

    @cached_property
    def catalog(self) -> Catalog:
        return catalog_of(declarations_in(self.storage, self.segments))

    @cached_property
    def dev(self) -> Dev:
        return Dev(self.storage, self.catalog)

    def reload(self) -> None:
        """Forgets what was read of the parse cache and the dev build, which may have been made again."""
        self.segments = Archive(self.storage).segments()
        self._forget()

    def parse(self, source: str, *, afresh: bool = False) -> ParsedSource:
        """The source's cache, brought up to date with this workspace's raw files."""
        cached = parse_source(self.home, source, afresh=afresh, listed=self.segments)
        self._forget()
        return cached

    def _forget(self) -> None:
        for name in ("parsed", "catalog", "dev"):
            vars(self).pop(name, None)
        self._configured.clear()
        self._sound.clear()

    def as_configured(self, step: Step) -> Step:
        if step.configure and step not in self._configured:
            self._configured[step] = step.configure(self.home.settings, self.home.path, self.catalog.own_data)
        return self._configured.get(step, step)

    def stale(self) -> dict[Step, list[int]]:
        """The years whose code or input files changed: one answer for the command line, the sensor and the gate."""
        return {step: years for step in self.catalog.steps if (years := self.stale_years(step))}

    def stale_years(self, step: Step) -> list[int]:
        wanted = {year: self.recipe(step, year) for year in self.years(step)}
        built = {year: built.recipe for year, built in self.dev.built(step).items()}
        return sorted(year for year in wanted.keys() | built.keys() if wanted.get(year) != built.get(year))

    def years(self, step: Step) -> list[int]:
        if not step.yearly:
            return [UNDATED]
        if isinstance(first := step.uses[0].input, Dataset):
            return sorted(self.parsed.years(first))
        assert isinstance(first, Table)
        return sorted({part.year for part in self.dev.parts(first)})

    def code_version(self, step: Step) -> str:
        return code_version_of(self.as_configured(step))

    def recipe(self, step: Step, year: int) -> Recipe:
        uses = self.as_configured(step).uses
        return Recipe(self.code_version(step), [list(self.rows_by_file(use, year)) for use in uses])

    def rows_by_file(self, use: Use, year: int) -> dict[str, int]:
        """The files that the year sees of an input. For a system input, a checksum stands in."""
        match use.input:
            case Dataset() as dataset:
                return self.parsed.rows_by_file(dataset, use.years(year) if dataset.dated_by else None)
            case Table() as table:
                return {part.key: part.rows for part in self.dev.parts(table, use.years(year))}
            case System() as kept:
                return {system_inputs.checksum(kept, self.parsed, self.dev): 0}

    def scan(self, keys: Iterable[str], *, keep: bool = False) -> pl.LazyFrame:
        """The rows of files, once their checksums are proven. `keep` is for a small one that every year reads."""
        keys = list(keys)
        require_sound(self.storage, set(keys) - self._sound)
        self._sound.update(keys)
        if keep and keys[0] not in self._undated:
            self._undated[keys[0]] = self.storage.scan(keys).collect()
        return self._undated[keys[0]].lazy() if keep else self.storage.scan(keys)
