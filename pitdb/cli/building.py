"""What every command that builds has in common."""

from collections.abc import Collection
from contextlib import suppress
from functools import partial

from pitdb.cli.brought import brought
from pitdb.cli.console import complain, showing_progress
from pitdb.contract.table import Table
from pitdb.engine.mending import despite_damage
from pitdb.engine.workspace import Workspace
from pitdb.errors import DamagedArchive, PitdbError
from pitdb.reader.stored import Stored
from pitdb.release.changes import Changes
from pitdb.release.postgres_sync import mend
from pitdb.release.promotion import awaits_promotion
from pitdb.store.archive import Archive
from pitdb.store.home import Home
from pitdb.store.releases import Releases
from pitdb.store.sqlite_files import discard_damaged_history, is_damage


def require_raw_files(home: Home) -> None:
    if not Archive(home.storage).segments():
        raise PitdbError(f"There are no raw files in {home.storage.locate('')}. Run `pitdb import` or `pitdb update`.")


def build_and_report(
    home: Home, *, promote: bool = True, allow_shrink: bool = False, says_what_came: bool = False
) -> None:
    mend(home)
    releases = Releases(home.storage)
    before = releases.pointer()
    if _has_work(Workspace(home)):
        run_build(home, promote=promote, allow_shrink=allow_shrink)
        if says_what_came:
            with suppress(DamagedArchive, FileNotFoundError):  # The last release was lost, or pruned meanwhile.
                print(*brought(Changes(Workspace(home), releases.get(before.release) if before else None)), sep="\n")
    after = releases.pointer()
    if after and after != before:
        print(f"Promoted release {after.release}.")
    elif awaits_promotion(Workspace(home)):
        print("Built, but not promoted. `pitdb promote` does that.")
    elif after and after.withdrawn:
        print(f"Release {after.release} stays, as you rolled back to it. `pitdb promote` undoes that.")
    elif after:
        print(f"Nothing changed. Release {after.release} stays.")
    if after:
        _name_idle_corrections(Stored(home.storage, releases.get(after.release)))


def _name_idle_corrections(stored: Stored) -> None:
    if "corrections" in stored.release.tables:
        idle = stored.history("corrections").drop_nulls("problem").select("correction", "problem").collect()
        for correction, problem in idle.iter_rows():
            complain(f"A correction has no effect ({correction}): {problem}.")


def run_build(home: Home, *, promote: bool, allow_shrink: bool = False, only: Collection[Table] | None = None) -> None:
    from pitdb.orchestration.runner import build  # Dagster takes seconds to load, so only when needed.

    attempt = partial(
        despite_damage, Workspace(home), partial(build, home, promote=promote, allow_shrink=allow_shrink, only=only)
    )
    with showing_progress():
        try:
            attempt()
        except Exception as error:
            if not (is_damage(error) and discard_damaged_history(home, thorough=True)):
                raise
            attempt()


def _has_work(workspace: Workspace) -> bool:
    return bool(workspace.segments and (workspace.parsed.unparsed or workspace.stale() or awaits_promotion(workspace)))
