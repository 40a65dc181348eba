"""Options that several commands share."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from pitdb.cli.output import Format
from pitdb.errors import PitdbError
from pitdb.release.duckdb_file import mend_database
from pitdb.store.home import Home


def _mended(home: Path | None) -> Path | None:
    """Every command takes a home, so this is where the next command finishes what a killed one left."""
    with suppress(PitdbError, OSError):  # The command itself says what is wrong with its home.
        mend_database(Home(home))
    return home


HomeOption = Annotated[
    Path | None,
    typer.Option("--home", help="The database's folder. Default: $PITDB_HOME, else ~/.pitdb.", callback=_mended),
]
ReleaseOption = Annotated[str | None, typer.Option("--release", help="A release to use instead of the current one.")]
NoPromoteOption = Annotated[bool, typer.Option("--no-promote", help="Build, but leave the current release.")]
AllowShrinkOption = Annotated[
    bool, typer.Option("--allow-shrink", help="Promote even if a table became empty or shrank.")
]
ProvidersOption = Annotated[
    list[str] | None, typer.Option("--provider", help="Only this provider, such as sec. May be repeated.")
]
WatchlistOption = Annotated[
    Path | None,
    typer.Option("--watchlist", help="A file of symbols to add: a list, or a table with a column `symbol`."),
]
FormatOption = Annotated[Format | None, typer.Option("--format", help="Default: by the output's name, else table.")]
OutputOption = Annotated[Path | None, typer.Option("--output", help="Write to this file.")]
AsOfOption = Annotated[str | None, typer.Option("--as-of", help="A New York date or time. Default: now.")]
