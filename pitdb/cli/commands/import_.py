from pathlib import Path
from typing import Annotated, Literal

import typer

from pitdb.cli.building import build_and_report, run_build
from pitdb.cli.console import PARTLY_FAILED, complain, with_bar
from pitdb.cli.options import AllowShrinkOption, HomeOption, NoPromoteOption
from pitdb.cli.own_data import about_own_data, declaring_flags
from pitdb.engine.mending import despite_damage
from pitdb.engine.overruled_closes import overrulings
from pitdb.engine.raw_files import names_of
from pitdb.engine.workspace import Workspace
from pitdb.errors import UsageError
from pitdb.ingest.import_list import capture_time, read_import_list
from pitdb.ingest.importing import Refused, Wanted, files_in, import_files
from pitdb.ingest.reimports import flags_of
from pitdb.progress import counted
from pitdb.store.home import Home

Basis = Literal["raw", "split", "total"]
_MOST_OVERRULINGS_NAMED = 5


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
    table: Annotated[str | None, typer.Option(help="Load the files as a table of your own, custom.NAME.")] = None,
    available_at: Annotated[
        str | None, typer.Option(help="With --table: the column that says when each row became public.")
    ] = None,
    lag: Annotated[
        str | None, typer.Option(help="Rows with no such date are public this long after their own, like 2d or 6mo.")
    ] = None,
    index: Annotated[str | None, typer.Option(help="Load the files as this index's members.")] = None,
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
    params |= declaring_flags(table, available_at, lag, index)
    given = Wanted(Path(), None, capture_time(captured), params)
    wanted = [Wanted(path, None, given.captured_at, params) for path in paths or ()]
    wanted += read_import_list(listing, given) if listing else []

    database = Home(home)
    imported = import_files(database, with_bar(files_in(wanted), "Archiving"))
    _print_refused(imported.refused)
    print(f"Archived {counted(imported.new, 'new file')}; {imported.known:,} had been archived before.")
    for reading, _, reason in imported.replaced:
        print(f"{reading.name} was {reason}, which replaces its reading with {flags_of(reading)}.")
    if imported.paths and Workspace(database).parsed.unparsed:
        run_build(database, promote=False, only=())
    unreadable = imported.among(Workspace(database).parsed.failures)
    if len(set(unreadable)) < len(imported.paths):
        build_and_report(database, promote=not no_promote, allow_shrink=allow_shrink, says_what_came=True)
        _warn_of_overruled_closes(Workspace(database), imported.files)
        for line in about_own_data(Workspace(database), imported.files, params):
            print(line)
    else:
        print("No file could be loaded, so nothing was promoted.")
    _print_refused(unreadable)
    if imported.refused or unreadable:
        raise typer.Exit(PARTLY_FAILED)


def _warn_of_overruled_closes(workspace: Workspace, files: set[str]) -> None:
    found = despite_damage(workspace, lambda: overrulings(workspace, files))
    for symbol, closes, winner, loser in found[:_MOST_OVERRULINGS_NAMED]:
        names = names_of(workspace, [winner, loser])
        complain(
            f"{names[winner]} overrules {closes:,} closes of {symbol} in {names[loser]}. "
            f"If it is the wrong one, run `pitdb withdraw {winner[:12]} --reason TEXT`."
        )
    if more := len(found[_MOST_OVERRULINGS_NAMED:]):
        complain(f"So it is with {counted(more, 'other pair')} of files; meta.ingest_log has the rows.")


def _print_refused(files: list[Refused]) -> None:
    for name, cause in dict.fromkeys(files):
        complain(f"Not loaded: {name}: {cause}")
