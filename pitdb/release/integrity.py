"""No build or promotion goes ahead over damaged files."""

from pitdb.engine.workspace import Workspace
from pitdb.store.releases import Release, ReleasedTable, Releases
from pitdb.store.storage import Storage
from pitdb.store.verify import Verification, verify_archive, verify_arrivals, verify_parts

_RESTORE = "Restore these files from a backup. `pitdb verify` checks the rest."
_REBUILD = "`pitdb rebuild` makes these files again from raw/."


def require_sound_archive(storage: Storage) -> Verification:
    """Reads the manifest and the ledger, and looks for each body. A body's bytes are proven whenever it is parsed."""
    found = verify_archive(storage, Releases(storage).current(), bodies=lambda _: ())
    found.require_sound("The raw archive", _RESTORE)
    return found


def require_sound_changes(workspace: Workspace, tables: dict[str, ReleasedTable], backup: Release | None) -> None:
    """Verifies what a promotion adds, and what it leaves to the backup alone. Of the rest, that it is there."""
    storage = workspace.storage
    verify_arrivals(storage, workspace.segments, backup).require_sound("The raw archive", _RESTORE)
    new, old = [part for table in tables.values() for part in table.parts], backup.parts if backup else []
    shared = {part.sha256 for part in new} & {part.sha256 for part in old}
    found = verify_parts(storage, [part for part in (*new, *old) if part.sha256 not in shared])
    found.missing += [part.key for part in new if part.sha256 in shared and not storage.exists(part.key)]
    found.require_sound("The dev build or the current release", _REBUILD)


def require_sound_release(storage: Storage, release: Release) -> None:
    advice = f"`pitdb rebuild --release {release.id}` makes these files again from raw/."
    verify_parts(storage, release.parts).require_sound(f"Release {release.id}", advice)
