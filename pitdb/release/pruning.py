"""Removes old releases, and the files that nothing needs any more. It never touches `raw/`."""

from collections.abc import Sequence

from pitdb.engine.dev import DEV, TABLES
from pitdb.engine.reset import delete_all_but
from pitdb.engine.workspace import Workspace
from pitdb.errors import UsageError
from pitdb.ingest.cache import PARSED
from pitdb.store.home import Home
from pitdb.store.releases import Releases


def prunable(releases: Releases, keep: int, names: Sequence[str] = ()) -> list[str]:
    """The named releases. Without names: all but the newest `keep`, and the one that a rollback would return to."""
    current, pinned = releases.get(), set(releases.pins().values())
    if not names:
        every = [release.id for release in releases.all()]
        spared = {*every[-keep:], *pinned, current.id, current.previous if keep > 1 else None}
        return [release_id for release_id in every if release_id not in spared]
    named = list(dict.fromkeys(releases.get(name).id for name in names))
    for release_id in named:
        if release_id == current.id or release_id in pinned:
            raise UsageError(
                f"Release {release_id} is {'current' if release_id == current.id else 'pinned'}, so nothing was pruned."
            )
    return named


def prune(home: Home, release_ids: list[str]) -> None:
    """The caller holds the build lock."""
    releases, workspace = Releases(home.storage), Workspace(home)
    releases.remove(release_ids)
    released = [part.key for release in releases.all() for part in release.parts]
    delete_all_but(home.storage, [DEV, PARSED, TABLES], [*released, *workspace.dev.keys(), *workspace.parsed.keys()])
