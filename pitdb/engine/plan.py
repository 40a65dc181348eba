"""Which steps the next build should visit."""

from collections.abc import Collection

from pitdb.contract.step import Step
from pitdb.contract.table import Table
from pitdb.engine.workspace import Workspace


def steps_to_visit(workspace: Workspace, only: Collection[Table] | None = None) -> list[Step]:
    """The stale steps and all that follow from them. With `only`, no more than those tables need."""
    found: list[Step] = []
    for step in (
        workspace.catalog.steps if only is None else workspace.catalog.needed_for(map(workspace.catalog.step_of, only))
    ):
        if any(upstream in found for upstream in workspace.catalog.upstream_of(step)) or workspace.stale_years(step):
            found.append(step)
    return found
