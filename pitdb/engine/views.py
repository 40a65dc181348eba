"""What one year of a step sees of each input, and which entities that has changed for."""

from collections.abc import Collection
from datetime import date, datetime
from functools import cached_property

import polars as pl

from pitdb.clock.instants import END_OF_DAY, as_day, as_instant
from pitdb.contract.dataset import Dataset
from pitdb.contract.step import Step, System, Use
from pitdb.contract.table import Table
from pitdb.contract.visibility import as_stored_at
from pitdb.engine import system_inputs
from pitdb.engine.dev import Built
from pitdb.engine.differences import differing
from pitdb.engine.workspace import Workspace
from pitdb.errors import DamagedArchive
from pitdb.ingest.cache import YEAR

_SMALL_TABLE_ROWS = 200_000


class Views:
    def __init__(self, workspace: Workspace, step: Step, year: int) -> None:
        self.workspace, self.step, self.year = workspace, step, year

    @cached_property
    def horizon(self) -> datetime:
        """The last instant whose news can matter to the year."""
        if self.step.horizon is None:
            return as_instant(date(self.year or date.max.year - 1, 12, 31), bare_date_at=END_OF_DAY)
        last = self.of(Use(self.step.uses[0].input)).select(self.step.horizon()).collect().item()
        return last or as_instant(date(self.year, 1, 1))

    def of(self, use: Use, cutoff: datetime | None = None, files: Collection[str] | None = None) -> pl.LazyFrame:
        """The rows of the input, or of some of its files. All after a cutoff is erased first, so no window keeps it."""
        if isinstance(use.input, System):
            return system_inputs.rows(use.input, self.workspace.storage, self.workspace.parsed, self.workspace.dev)
        rows = self._scan(use, use.input, files)
        if use.known_by_then:
            cutoff = min(cutoff or self.horizon, self.horizon)
        if cutoff and not use.premise and isinstance(use.input, Table):
            rows = as_stored_at(rows, use.input.hindsight, cutoff)
        return use.narrowed(rows, self.year, as_day(self.horizon) if use.known_by_then else None)

    def key_of(self, use: Use) -> str | None:
        """The column by which a batch of entities finds its rows in an input. None where it sees them all."""
        has_entity = not isinstance(use.input, System) and self.step.by in use.input.schema
        return use.on or (self.step.by if has_entity else None)

    def changed_since(self, built: Built) -> pl.Series | None:
        """The entities that see other rows than they did. Empty if none does, and None if all must be built again."""
        recipe, changed = self.workspace.recipe(self.step, self.year), [pl.Series()]
        if built.recipe.code_version != recipe.code_version:
            return None
        if built.horizon and built.recipe.files[0] == recipe.files[0]:
            self.horizon = built.horizon  # Finding it again would read the whole year.
        if self.step.horizon is not None and built.horizon != self.horizon:
            return None
        for use, old, new in zip(self.step.uses, built.recipe.files, recipe.files, strict=True):
            gone, come, key = set(old) - set(new), set(new) - set(old), self.key_of(use)
            if not gone and not come:
                continue
            if isinstance(use.input, System):
                return None
            try:
                before = self.of(use, files=gone)
            except DamagedArchive:  # It was pruned, so there is nothing to compare with.
                return None
            if (found := differing(before, self.of(use, files=come), key)).is_empty():
                continue
            if key is None:
                return None
            holders = self.of(self.step.uses[0]).filter(pl.col(key).is_in(found.implode())).select(self.step.by)
            changed.append(found if key == self.step.by else holders.unique().collect().to_series())
        return pl.concat(changed[1:] or changed).unique().sort()

    def _scan(self, use: Use, declared: Dataset | Table, files: Collection[str] | None) -> pl.LazyFrame:
        sizes = self.workspace.rows_by_file(use, self.year)
        if not (keys := list(sizes if files is None else files)):
            return pl.LazyFrame(schema=declared.schema)
        if isinstance(declared, Table):
            return self.workspace.scan(keys, keep=not declared.dated_by and sum(sizes.values()) < _SMALL_TABLE_ROWS)
        rows, years = self.workspace.scan(keys), use.years(self.year)
        return (
            rows.filter(pl.col(YEAR).is_between(years[0], years[-1])) if years and declared.dated_by else rows
        ).drop(YEAR)
