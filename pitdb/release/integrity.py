"""No build or promotion goes ahead over damaged files."""

from pitdb.engine.mending import mend_build
from pitdb.engine.workspace import Workspace
from pitdb.progress import progress
from pitdb.release.reproduction import restore
from pitdb.store.releases import Release, ReleasedTable, Releases
from pitdb.store.storage import Storage
from pitdb.store.verify import Verification, verify_archive, verify_arrivals, verify_parts

_RESTORE = "Restore these files from a backup. `pitdb verify` checks the rest."


def require_sound_archive(storage: Storage) -> Verification:
    """Reads the manifest and the ledger, and looks for each body. A body's bytes are proven whenever it is parsed."""
    found = verify_archive(storage, Releases(storage).current(), bodies=lambda _: ())
    found.require_sound("The raw archive", _RESTORE)
    return found


def mend_changes(workspace: Workspace, tables: dict[str, ReleasedTable], backup: Release | None) -> bool:
    """Whether a promotion's files had damage. What can be made again is, in the dev build and in the backup.

    It verifies what the promotion adds, and what it leaves to the backup alone. Of the rest, that it is there.
    """
    storage = workspace.storage
    new, old = [part for table in tables.values() for part in table.parts], backup.parts if backup else []
    shared = {part.sha256 for part in new} & {part.sha256 for part in old}
    unshared = verify_parts(storage, [part for part in (*new, *old) if part.sha256 not in shared])
    if not unshared.damaged and all(storage.exists(part.key) for part in new if part.sha256 in shared):
        return False
    mend_build(workspace)
    if backup:
        for key in restore(storage, backup.parts, workspace):
            progress.info("Restored %s", key)
        if verify_parts(storage, backup.parts).damaged:
            advice = f"`pitdb rebuild --release {backup.id}` mends it"
            progress.warning("Release %s is damaged, and is no backup until %s.", backup.id, advice)
    return True


def require_sound_arrivals(workspace: Workspace, backup: Release | None) -> None:
    verify_arrivals(workspace.storage, workspace.segments, backup).require_sound("The raw archive", _RESTORE)


def require_sound_release(storage: Storage, release: Release) -> None:
    advice = f"`pitdb rebuild --release {release.id}` makes these files again from raw/."
    verify_parts(storage, release.parts).require_sound(f"Release {release.id}", advice)
