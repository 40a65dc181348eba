from typing import Annotated

import typer

from pitdb.cli.options import HomeOption
from pitdb.release.duckdb_file import write_database
from pitdb.release.postgres_sync import mend
from pitdb.release.promotion import roll_back
from pitdb.store.home import Home


def command(
    release: Annotated[str | None, typer.Argument(help="Default: the one before the current release.")] = None,
    home: HomeOption = None,
) -> None:
    """Return to an earlier release. It stays current until new data arrives or you promote.

    Example: pitdb rollback
    """
    opened = Home(home)
    with opened.build_lock():
        mend(opened)
        current = roll_back(opened, release)
        write_database(opened)
    print(f"The current release is {current.id}.")
