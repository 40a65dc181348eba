"""Builds an old release again from the raw files that it had, beside the home and without changing it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import msgspec

from pitdb.engine.materialize import materialize
from pitdb.engine.workspace import Workspace
from pitdb.errors import DamagedArchive, PitdbError
from pitdb.release.dev_tables import dev_tables, work_tables
from pitdb.settings import Settings
from pitdb.store.archive import OBJECTS
from pitdb.store.home import Home
from pitdb.store.parts import Part
from pitdb.store.releases import Release
from pitdb.store.storage import LocalStorage, Storage
from pitdb.store.verify import verify_parts


class _Scratch(LocalStorage):
    """A folder that borrows the archive's bodies. It has its own copy of the ledger, so no id is minted for real."""

    def __init__(self, root: Path, archive: Storage) -> None:
        super().__init__(root)
        self._archive = archive

    def open(self, key: str) -> IO[bytes]:
        return self._archive.open(key) if key.startswith(OBJECTS) else super().open(key)


@contextmanager
def reproduced(home: Home, release: Release) -> Iterator[Workspace]:
    """The finished build, which lasts as long as the block."""
    folder = home.path / "scratch"
    with home.build_lock():
        shutil.rmtree(folder, ignore_errors=True)
        try:
            yield _build(_as_it_was(home, release, _Scratch(folder, home.storage)))
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def restore(storage: Storage, parts: list[Part], workspace: Workspace) -> list[str]:
    """Replaces each damaged file of a release by a rebuilt one with its checksum. Returns those that it did."""
    rebuilt = dev_tables(workspace) | work_tables(workspace)
    keys = {part.sha256: part.key for table in rebuilt.values() for part in table.parts}
    damaged = set(verify_parts(storage, parts).damaged)
    mended = [part for part in parts if part.key in damaged and part.sha256 in keys]
    for part in mended:
        storage.put(part.key, workspace.storage.read(keys[part.sha256]))
    return [part.key for part in mended]


def _as_it_was(home: Home, release: Release, scratch: Storage) -> Home:
    for key in release.segments + release.ledger_pages:
        if not home.storage.exists(key):
            raise DamagedArchive(f"{key}, which release {release.id} was built from, is missing. Restore it.")
        scratch.put_once(key, home.storage.read(key))
    then = Home(home.path)
    then.storage, then.settings = scratch, msgspec.convert(release.settings, Settings)
    return then


def _build(home: Home) -> Workspace:
    """Not through Dagster, whose history should tell only what happened to the home's own assets."""
    workspace = Workspace(home)
    for source in workspace.parsed.sources:
        workspace.parse(source)
    for step in workspace.catalog.steps:
        if violations := materialize(workspace, step).violations:
            raise PitdbError(str(violations[0]))
    return workspace
