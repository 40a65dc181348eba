"""What the next build run should cover."""

from collections.abc import Collection
from dataclasses import dataclass

from pitdb.contract.step import Step
from pitdb.contract.table import Table
from pitdb.contract.years import UNDATED
from pitdb.engine import catalog
from pitdb.engine.workspace import Workspace
from pitdb.store.parts import digest


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    years: list[int]
    fingerprint: str


def plan_build(workspace: Workspace, only: Collection[Table] | None = None) -> Plan | None:
    """The stale years, and those that they are likely to make stale. Any others show up in the next plan.

    With `only`, no more is built than those tables need.
    """
    steps = catalog.steps() if only is None else _needed_for(only)
    stale = {step: years for step in steps if (years := workspace.stale_years(step))}
    if not stale:
        return None
    affected: dict[Step, set[int]] = {}
    for step in steps:
        if step in stale or any(each in affected for each in catalog.upstream_of(step)):
            affected[step] = {*stale.get(step, ()), *_reached(workspace, step, affected)} - {UNDATED}
    fingerprints = [workspace.fingerprint(step, year) for step, years in stale.items() for year in years]
    return Plan(list(affected), sorted(set().union(*affected.values())), digest(fingerprints))


def _needed_for(tables: Collection[Table]) -> tuple[Step, ...]:
    needed = {catalog.step_of(table) for table in tables}
    for step in reversed(catalog.steps()):
        needed.update(catalog.upstream_of(step) if step in needed else ())
    return tuple(step for step in catalog.steps() if step in needed)


def _reached(workspace: Workspace, step: Step, affected: dict[Step, set[int]]) -> set[int]:
    if not step.yearly:
        return set()
    existing, reached = set(workspace.years(step)), set[int]()
    for use in step.uses:
        changing = affected.get(catalog.step_of(use.input), ()) if isinstance(use.input, Table) else ()
        if use is step.uses[0]:
            reached.update(changing)
        for year in changing:
            reached |= existing & set(range(year - use.ahead, year + use.back + 1))
    return reached
