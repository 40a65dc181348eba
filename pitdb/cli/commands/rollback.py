from typing import Annotated

import typer

from pitdb.build.promotion import roll_back
from pitdb.cli.options import HomeOption
from pitdb.store.home import Home


def command(
    release: Annotated[str | None, typer.Argument(help="Default: the one before the current release.")] = None,
    home: HomeOption = None,
) -> None:
    """Return to an earlier release. It stays current until new data arrives or you promote.

    Example: pitdb rollback
    """
    print(f"The current release is {roll_back(Home(home), release).id}.")
