"""No build or promotion goes ahead over damaged files."""

from pitdb.engine.workspace import Workspace
from pitdb.store.releases import Release, Releases
from pitdb.store.storage import Storage
from pitdb.store.verify import Verification, verify_archive, verify_parts

_REBUILD = "`pitdb rebuild` makes these files again from raw/."


def require_sound_archive(storage: Storage) -> Verification:
    """Reads the manifest and the ledger, and looks for each body. A body's bytes are proven whenever it is parsed."""
    found = verify_archive(storage, Releases(storage).current(), bodies=lambda _: ())
    found.require_sound("The raw archive", "Restore these files from a backup. `pitdb verify` checks the rest.")
    return found


def require_sound_build(workspace: Workspace) -> None:
    parts = workspace.parsed.parts + workspace.dev.all_parts()
    verify_parts(workspace.storage, parts).require_sound("The dev build", _REBUILD)


def require_sound_release(storage: Storage, release: Release, *, is_current: bool) -> None:
    advice = _REBUILD if is_current else f"`pitdb rebuild --release {release.id}` makes these files again from raw/."
    verify_parts(storage, release.parts).require_sound(f"Release {release.id}", advice)
