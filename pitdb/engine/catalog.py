"""Every step and table of a home, and what depends on what."""

from collections.abc import Iterable
from functools import cache
from graphlib import TopologicalSorter

from pitdb.contract.step import OwnData, Step, System
from pitdb.contract.table import WORK_SCHEMA, Table
from pitdb.datasets.custom import Declarations
from pitdb.discovery import declared
from pitdb.tables.custom import custom_step


class Catalog:
    def __init__(self, declarations: Declarations) -> None:
        self.custom_steps = tuple(map(custom_step, declarations.tables))
        self.own_data = OwnData(tuple(step.tables[0] for step in self.custom_steps), declarations.indexes)
        self._declared = [*_built_in_steps(), *self.custom_steps]
        self._builders = {table.name: step for step in self._declared for table in step.tables}
        self._upstream = {step: self._read_by(step) for step in self._declared}
        self.steps = tuple(TopologicalSorter(self._upstream).static_order())
        """Each comes after the steps that it reads."""
        self.tables = {table.name: table for step in self.steps for table in step.tables}
        self.released_tables = {
            name: table for name, table in sorted(self.tables.items()) if table.schema_name != WORK_SCHEMA
        }

    def step_of(self, table: Table) -> Step:
        return self._builders[table.name]

    def upstream_of(self, step: Step) -> tuple[Step, ...]:
        return self._upstream[step] if step in self._upstream else self._read_by(step)

    def needed_for(self, wanted: Iterable[Step]) -> list[Step]:
        """The steps and all that they read, in the order of `steps`."""
        needed = set(wanted)
        for step in reversed(self.steps):
            needed.update(self.upstream_of(step) if step in needed else ())
        return [step for step in self.steps if step in needed]

    def _read_by(self, step: Step) -> tuple[Step, ...]:
        inputs = [*(use.input for use in step.uses), *step.may_use]
        builders = [self.step_of(used) for used in inputs if isinstance(used, Table)]
        if _reads_the_logs(step):
            builders += [loader for loader in self._declared if loader.loads]
        return tuple(dict.fromkeys([*builders, *(self.custom_steps if follows_custom_tables(step) else ())]))


@cache
def catalog_of(declarations: Declarations) -> Catalog:
    return Catalog(declarations)


def built_in() -> Catalog:
    """The catalog of a home that has no tables of its own."""
    return catalog_of(Declarations())


def follows_custom_tables(step: Step) -> bool:
    return bool(step.may_use) or _reads_the_logs(step)


def _reads_the_logs(step: Step) -> bool:
    return any(use.input in (System.LOG, System.COUNTS) for use in step.uses)


@cache
def _built_in_steps() -> list[Step]:
    return declared(Step, "pitdb.identity", "pitdb.tables", "pitdb.research")
