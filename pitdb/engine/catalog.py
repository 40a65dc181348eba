"""Every step and table, and what depends on what."""

from collections.abc import Iterable
from functools import cache
from graphlib import TopologicalSorter

from pitdb.contract.step import Step, System
from pitdb.contract.table import WORK_SCHEMA, Table
from pitdb.discovery import declared


@cache
def _declared() -> list[Step]:
    return declared(Step, "pitdb.identity", "pitdb.tables", "pitdb.research")


@cache
def steps() -> tuple[Step, ...]:
    """Each comes after the steps that it reads."""
    return tuple(TopologicalSorter({step: upstream_of(step) for step in _declared()}).static_order())


@cache
def step_of(table: Table) -> Step:
    return next(step for step in _declared() if table in step.tables)


@cache
def upstream_of(step: Step) -> tuple[Step, ...]:
    inputs = [use.input for use in step.uses]
    builders = [step_of(used) for used in inputs if isinstance(used, Table)]
    if System.LOG in inputs or System.COUNTS in inputs:
        builders += [loader for loader in _declared() if loader.loads]
    return tuple(dict.fromkeys(builders))


def needed_for(wanted: Iterable[Step]) -> list[Step]:
    """The steps and all that they read, in the order of `steps`."""
    needed = set(wanted)
    for step in reversed(steps()):
        needed.update(upstream_of(step) if step in needed else ())
    return [step for step in steps() if step in needed]


def tables() -> dict[str, Table]:
    return {table.name: table for step in steps() for table in step.tables}


def released_tables() -> dict[str, Table]:
    return {name: table for name, table in sorted(tables().items()) if table.schema_name != WORK_SCHEMA}
