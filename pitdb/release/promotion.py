"""Turns the dev build into a release, and moves the pointer. PostgreSQL goes first, since it may refuse."""

from datetime import UTC, datetime

import msgspec

from pitdb.code_version import code_version, package_version
from pitdb.engine.catalog import built_in
from pitdb.engine.reset import delete_all_but
from pitdb.engine.workspace import Workspace
from pitdb.errors import PitdbError, ReleaseRefused
from pitdb.ingest.cache import PARSED
from pitdb.release.dev_tables import dev_tables, work_tables
from pitdb.release.gates import GATES, Candidate
from pitdb.release.integrity import mend_changes, require_sound_arrivals, require_sound_release
from pitdb.release.postgres_sync import mend, serve
from pitdb.release.withdrawn_rows import withdrawn_rows
from pitdb.store.home import Home
from pitdb.store.ledger import ledger_pages
from pitdb.store.releases import Pointer, Release, Releases, checksum_of


def awaits_promotion(workspace: Workspace) -> bool:
    """False where dev is the current release, or is what the user rolled back."""
    releases = Releases(workspace.storage)
    if (pointer := releases.pointer()) is None:
        return bool(workspace.segments)
    return checksum_of(dev_tables(workspace)) not in (releases.get().checksum, pointer.withdrawn)


def promote(home: Home, *, allow_shrink: bool = False) -> Release:
    """Runs the gates itself, however it was started. Returns the release that is current afterwards."""
    with home.build_lock():
        workspace, releases = Workspace(home), Releases(home.storage)
        if not workspace.segments:
            raise PitdbError("There is nothing to promote. Run `pitdb import` or `pitdb update` first.")
        current, tables = releases.current(), dev_tables(workspace)
        backup = current if (pointer := releases.pointer()) and not pointer.written_off else None
        require_sound_arrivals(workspace, backup)
        if mend_changes(workspace, tables | work_tables(workspace), backup):
            tables = dev_tables(workspace)
        given_up = withdrawn_rows(workspace, current, _code_version())
        candidate = Candidate(workspace, tables, current, allow_shrink, given_up)
        for gate in GATES:
            if objections := list(gate(candidate)):
                raise ReleaseRefused("\n  ".join(["The build was not promoted:", *objections]))
        if candidate.current and candidate.current.checksum == checksum_of(candidate.tables):
            mend(home)
            return candidate.current
        release = releases.write(_release_of(candidate))
        try:
            serve(home, release)
        except PitdbError:
            releases.remove([release.id])
            raise
        releases.point_to(Pointer(release.id))
        delete_all_but(home.storage, [PARSED], workspace.parsed.keys())  # No step needs to compare with them now.
        return release


def roll_back(home: Home, to: str | None = None) -> Release:
    with home.build_lock():
        releases = Releases(home.storage)
        current = releases.get()
        if (name := to or current.previous) is None:
            raise PitdbError(f"Release {current.id} is the first, so there is none to return to.")
        if not to and name not in releases.ids():
            raise PitdbError(f"Release {name} was pruned. Name another from `pitdb releases`.")
        target = releases.get(name)
        require_sound_release(home.storage, target)
        pointer = Pointer(target.id, withdrawn=checksum_of(dev_tables(Workspace(home))))
        serve(home, target)
        releases.point_to(pointer)
        return target


def _code_version() -> str:
    modules = sorted({step.build.__module__ for step in built_in().steps})
    return f"{package_version()}+{code_version(*modules)}"


def _release_of(candidate: Candidate) -> Release:
    workspace, now = candidate.workspace, datetime.now(UTC)
    return Release(
        id=f"{now:%Y%m%d-%H%M%S}-{checksum_of(candidate.tables)[:6]}",
        created_at=now,
        previous=candidate.current.id if candidate.current else None,
        code_version=_code_version(),
        settings=msgspec.to_builtins(workspace.home.settings),
        segments=[segment.key for segment in workspace.segments],
        ledger_pages=ledger_pages(workspace.storage),
        tables=candidate.tables,
        work=work_tables(workspace),
    )
