import polars as pl

from pitdb.build.promotion import dev_tables
from pitdb.build.reset import forget_build
from pitdb.build.workspace import Workspace
from pitdb.cli.building import build_and_report
from pitdb.cli.console import print_table
from pitdb.cli.options import AllowShrinkOption, HomeOption, NoPromoteOption
from pitdb.errors import PitdbError
from pitdb.store.home import Home
from pitdb.store.releases import Release, ReleasedTable, Releases


def command(
    no_promote: NoPromoteOption = False, allow_shrink: AllowShrinkOption = False, home: HomeOption = None
) -> None:
    """Build everything again from raw/, and say whether each table's checksum matches.

    Example: pitdb rebuild --no-promote
    """
    database = Home(home)
    if not Workspace(database).segments:
        raise PitdbError(f"There are no raw files in {database.path}. Run `pitdb import` or `pitdb update` first.")
    with database.build_lock():
        before = Releases(database.storage).current()
        forget_build(database)
        build_and_report(database, promote=not no_promote, allow_shrink=allow_shrink)
        rebuilt = dev_tables(Workspace(database))
    rows = [(name, table.rows, table.checksum[:12], _verdict(before, name, table)) for name, table in rebuilt.items()]
    print_table(pl.DataFrame(rows, schema=["table", "rows", "checksum", "against the release"], orient="row"))


def _verdict(before: Release | None, name: str, table: ReleasedTable) -> str:
    if before is None or name not in before.tables:
        return "new"
    return "matches" if before.tables[name].checksum == table.checksum else "differs"
