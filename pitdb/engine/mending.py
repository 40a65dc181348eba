"""Makes damaged files of the parse cache and the dev build again, for those who read them outside a step."""

from collections.abc import Callable
from typing import TypeVar

import polars as pl

from pitdb.engine.damage import find_damage
from pitdb.engine.materialize import materialize, remake
from pitdb.engine.workspace import Workspace
from pitdb.errors import DamagedCache

T = TypeVar("T")


def mend_build(workspace: Workspace) -> bool:
    """Whether there was damage. A build that was up to date is so afterwards."""
    with workspace.home.build_lock():
        if not (damage := find_damage(workspace)).files:
            return False
        was_current = not (workspace.parsed.unparsed or workspace.stale())
        remake(workspace, damage, workspace.catalog.steps)
        for step in workspace.catalog.steps if was_current else ():  # A source that was parsed again has other files.
            materialize(workspace, step)
        return True


def despite_damage(workspace: Workspace, read: Callable[[], T]) -> T:
    """What `read` returns, at the second try if a damaged file stopped the first."""
    try:
        return read()
    except (DamagedCache, FileNotFoundError, pl.exceptions.PolarsError):
        if not mend_build(workspace):
            raise
    return read()
