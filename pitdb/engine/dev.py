"""The dev build: which files each step last made for each year, and from what."""

from collections.abc import Container, Sequence
from datetime import datetime

import msgspec
import polars as pl

from pitdb.contract.step import Step
from pitdb.contract.table import Table
from pitdb.contract.years import UNDATED
from pitdb.engine.catalog import Catalog
from pitdb.store.parts import Part, read_index
from pitdb.store.storage import Storage

DEV = "dev"
TABLES = "tables"
LOG = "_log"
"""Stands among a step's tables for the rows that it rejected or overruled."""


class Counts(msgspec.Struct, frozen=True):
    parsed: int
    loaded: int
    duplicate: int
    rejected: int
    overruled: int = 0


class Recipe(msgspec.Struct, frozen=True):
    """What a year is made from. While that stays the same, so do its files."""

    code_version: str
    files: list[list[str]]
    """For each of the step's uses."""


class Built(msgspec.Struct, frozen=True):
    recipe: Recipe
    parts: dict[str, list[Part]]
    counts: dict[str, Counts] = {}
    horizon: datetime | None = None


class Dev:
    def __init__(self, storage: Storage, catalog: Catalog) -> None:
        self._storage, self.catalog = storage, catalog
        self._built: dict[Step, dict[int, Built]] = {}
        self._parts: dict[str, list[Part]] = {}

    def built(self, step: Step) -> dict[int, Built]:
        if step not in self._built:
            self._built[step] = read_index(self._storage, _key_of(step), dict[int, Built]) or {}
        return self._built[step]

    def save(self, step: Step, built: dict[int, Built]) -> None:
        self._built[step] = dict(sorted(built.items()))
        self._parts.clear()
        self._storage.put(_key_of(step), msgspec.json.encode(self._built[step]))

    def parts(self, table: Table, years: Container[int] | None = None) -> list[Part]:
        if (every := self._parts.get(table.name)) is None:  # Each year of each later step asks.
            made = self.built(self.catalog.step_of(table)).values()
            every = self._parts[table.name] = [part for built in made for part in built.parts.get(table.name, ())]
        return [part for part in every if years is None or part.year == UNDATED or part.year in years]

    def keys(self) -> list[str]:
        """Every file that the dev build needs."""
        years = [built for step in self.catalog.steps for built in self.built(step).values()]
        parts = (part for built in years for parts in built.parts.values() for part in parts)
        return [*map(_key_of, filter(self.built, self.catalog.steps)), *(part.key for part in parts)]

    def scan(self, table: Table, parts: Sequence[Part] | None = None) -> pl.LazyFrame:
        keys = [part.key for part in (self.parts(table) if parts is None else parts)]
        return self._storage.scan(keys) if keys else table.empty().lazy()


def _key_of(step: Step) -> str:
    return f"{DEV}/{step.name}.json"
