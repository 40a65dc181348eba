from pathlib import Path
from typing import Annotated, Literal

import typer

from pitdb.cli.building import build_and_report
from pitdb.cli.console import PARTLY_FAILED, complain, with_bar
from pitdb.cli.options import AllowShrinkOption, HomeOption, NoPromoteOption
from pitdb.engine.workspace import Workspace
from pitdb.errors import UsageError
from pitdb.ingest.import_list import capture_time, read_import_list
from pitdb.ingest.importing import Refused, Wanted, files_in, import_files
from pitdb.progress import counted
from pitdb.store.home import Home

Basis = Literal["raw", "split", "total"]


def command(
    paths: Annotated[list[Path] | None, typer.Argument(help="Files, folders or zips.")] = None,
    listing: Annotated[
        Path | None, typer.Option("--list", help="A table of path, and optionally url, captured, symbol, basis.")
    ] = None,
    symbol: Annotated[str | None, typer.Option(help="The stock, for files that do not name it.")] = None,
    captured: Annotated[str | None, typer.Option(help="The day the files were downloaded. Default: now.")] = None,
    basis: Annotated[
        Basis | None, typer.Option(help="Prices are as traded, adjusted for splits, or for dividends too.")
    ] = None,
    no_promote: NoPromoteOption = False,
    allow_shrink: AllowShrinkOption = False,
    home: HomeOption = None,
) -> None:
    """Archive files from disk, build what changed, and promote.

    Example: pitdb import daily_AAPL.csv --symbol AAPL --captured 2024-06-12
    """
    if not paths and not listing:
        raise UsageError("Name some files or folders to import, or a table of them with --list.")
    params = {name: str(value) for name, value in (("symbol", symbol), ("basis", basis)) if value}
    given = Wanted(Path(), None, capture_time(captured), params)
    wanted = [Wanted(path, None, given.captured_at, params) for path in paths or ()]
    wanted += read_import_list(listing, given) if listing else []

    database = Home(home)
    imported = import_files(database, with_bar(files_in(wanted), "Archiving"))
    _print_refused(imported.refused)
    print(f"Archived {counted(imported.new, 'new file')}; {imported.known:,} had been archived before.")
    build_and_report(database, promote=not no_promote, allow_shrink=allow_shrink)

    unreadable = imported.among(Workspace(database).parsed.failures)
    _print_refused(unreadable)
    if imported.refused or unreadable:
        raise typer.Exit(PARTLY_FAILED)


def _print_refused(files: list[Refused]) -> None:
    for name, cause in dict.fromkeys(files):
        complain(f"Not loaded: {name}: {cause}")
