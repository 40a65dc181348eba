"""The dev build: which files each step last made for each year, and from what."""

from collections.abc import Iterable, Sequence

import msgspec
import polars as pl

from pitdb.contract.step import Step
from pitdb.contract.table import Table
from pitdb.engine import catalog
from pitdb.store.parts import Part
from pitdb.store.storage import Storage

DEV = "dev"


class Counts(msgspec.Struct, frozen=True):
    parsed: int
    loaded: int
    duplicate: int
    rejected: int


class Built(msgspec.Struct, frozen=True):
    fingerprint: str
    parts: dict[str, list[Part]]
    counts: dict[str, Counts]
    log: Part | None


class Dev:
    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self._built: dict[Step, dict[int, Built]] = {}

    def built(self, step: Step) -> dict[int, Built]:
        if step not in self._built:
            key = _key_of(step)
            written = self._storage.read(key) if self._storage.exists(key) else b"{}"
            self._built[step] = msgspec.json.decode(written, type=dict[int, Built])
        return self._built[step]

    def save(self, step: Step, built: dict[int, Built]) -> None:
        self._built[step] = dict(sorted(built.items()))
        self._storage.put(_key_of(step), msgspec.json.encode(self._built[step]))

    def parts(self, table: Table, years: Iterable[int] | None = None) -> list[Part]:
        built = self.built(catalog.step_of(table)).values()
        every = [part for each in built for part in each.parts.get(table.name, ())]
        wanted = None if years is None else set(years)
        return every if wanted is None else [part for part in every if part.year in wanted]

    def all_parts(self) -> list[Part]:
        built = [each for step in catalog.steps() for each in self.built(step).values()]
        logs = [each.log for each in built if each.log]
        return logs + [part for each in built for parts in each.parts.values() for part in parts]

    def keys(self) -> list[str]:
        return [_key_of(step) for step in catalog.steps()]

    def scan(self, table: Table, parts: Sequence[Part] | None = None) -> pl.LazyFrame:
        keys = [part.key for part in (self.parts(table) if parts is None else parts)]
        return self._storage.scan(keys) if keys else table.empty().lazy()


def _key_of(step: Step) -> str:
    return f"{DEV}/{step.name}.json"
