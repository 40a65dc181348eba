from typing import Annotated

import polars as pl
import typer

from pitdb.cli.building import build_and_report, require_raw_files
from pitdb.cli.console import complain, print_table, showing_progress
from pitdb.cli.options import AllowShrinkOption, HomeOption, NoPromoteOption
from pitdb.engine.workspace import Workspace
from pitdb.errors import PitdbError
from pitdb.progress import counted
from pitdb.release.dev_tables import dev_tables
from pitdb.release.integrity import require_sound_archive
from pitdb.release.postgres_sync import production_of, serve
from pitdb.release.reproduction import reproduced, restore
from pitdb.store.home import Home
from pitdb.store.releases import Release, ReleasedTable, Releases, checksum_of


def command(
    release: Annotated[
        str | None, typer.Option(help="Reproduce this release from the raw files that it had, and promote nothing.")
    ] = None,
    no_promote: NoPromoteOption = False,
    allow_shrink: AllowShrinkOption = False,
    home: HomeOption = None,
) -> None:
    """Build everything again from raw/, and say whether each table's checksum matches.

    Example: pitdb rebuild --no-promote
    """
    database = Home(home)
    if release:
        _reproduce(database, Releases(database.storage).get(release))
        return
    with database.build_lock():
        _rebuild(database, promote=not no_promote, allow_shrink=allow_shrink)


def _rebuild(home: Home, *, promote: bool, allow_shrink: bool) -> None:
    from pitdb.orchestration.runner import rebuild  # Dagster takes seconds to load, so only when needed.

    releases, production = Releases(home.storage), production_of(home)
    served = production.release_id() if production else None
    if unlisted := require_sound_archive(home.storage).unlisted:
        complain(
            f"Leaving out {counted(len(unlisted), 'raw file')} that the manifest does not list: see `pitdb verify`."
        )
    require_raw_files(home)
    before = releases.current()
    with showing_progress():
        restoration = rebuild(home)
    rebuilt = dev_tables(Workspace(home))
    _name_restored(restoration.restored)
    if before and restoration.is_written_off:
        complain(f"Release {before.id} is damaged, and today's build has other files. It cannot be a backup.")
    build_and_report(home, promote=promote, allow_shrink=allow_shrink)
    if served and promote:
        with showing_progress():
            serve(home, releases.get(), afresh=True)
    _compare(before, rebuilt)


def _reproduce(home: Home, release: Release) -> None:
    with showing_progress(), reproduced(home, release) as workspace:
        rebuilt = dev_tables(workspace)
        restored = restore(home.storage, release.parts, workspace)
    _name_restored(restored)
    _compare(release, rebuilt)
    if checksum_of({name: rebuilt[name] for name in release.tables.keys() & rebuilt.keys()}) != release.checksum:
        raise PitdbError(f"Release {release.id} was not reproduced. It was built by pitdb {release.code_version}.")
    print(f"Reproduced release {release.id}.")


def _name_restored(keys: list[str]) -> None:
    for key in keys:
        print(f"Restored {key}")


def _compare(before: Release | None, rebuilt: dict[str, ReleasedTable]) -> None:
    rows = [(name, table.rows, table.checksum[:12], _verdict(before, name, table)) for name, table in rebuilt.items()]
    print_table(pl.DataFrame(rows, schema=["table", "rows", "checksum", "against the release"], orient="row"))


def _verdict(before: Release | None, name: str, table: ReleasedTable) -> str:
    if before is None or name not in before.tables:
        return "new"
    return "matches" if before.tables[name].checksum == table.checksum else "differs"
