"""Finds every damaged file of the parse cache and the dev build. It reads them all, so it waits for a sign of one."""

from collections import defaultdict
from itertools import chain
from typing import NamedTuple

from pitdb.contract.step import Step
from pitdb.engine.workspace import Workspace
from pitdb.store.parts import is_sound


class Damage(NamedTuple):
    files: list[str]
    sources: list[str]
    years: dict[Step, list[int]]


def find_damage(workspace: Workspace) -> Damage:
    workspace.reload()
    storage, years = workspace.storage, defaultdict(list)
    files = [key for key in workspace.parsed.files() if not is_sound(storage, key)]
    for step in workspace.catalog.steps:
        for year, built in workspace.dev.built(step).items():
            if damaged := [part.key for part in chain(*built.parts.values()) if not is_sound(storage, part.key)]:
                years[step].append(year)
                files += damaged
    return Damage(files, workspace.parsed.sources_of(files), dict(years))
