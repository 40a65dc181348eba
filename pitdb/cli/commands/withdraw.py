from typing import Annotated

import typer

from pitdb.cli.building import build_and_report, require_raw_files
from pitdb.cli.options import AllowShrinkOption, HomeOption, NoPromoteOption
from pitdb.errors import UsageError
from pitdb.ingest.reimports import flags_of
from pitdb.ingest.withdrawing import withdraw
from pitdb.progress import counted
from pitdb.store.home import Home

_MOST_READINGS_NAMED = 10


def command(
    file: Annotated[str, typer.Argument(metavar="FILE_OR_SHA", help="A path, a file's name, or its sha256.")],
    reason: Annotated[str, typer.Option(help="Why, for meta.withdrawals. An undo needs none.")] = "",
    undo: Annotated[bool, typer.Option("--undo", help="Put the file back.")] = False,
    symbol: Annotated[str | None, typer.Option(help="Only where the file was read as this stock's.")] = None,
    no_promote: NoPromoteOption = False,
    allow_shrink: AllowShrinkOption = False,
    home: HomeOption = None,
) -> None:
    """Take a raw file out of every later build, then build and promote. Nothing is deleted.

    Example: pitdb withdraw WMT.csv --reason "imported as KO by mistake"
    """
    if not (reason.strip() or undo):
        raise UsageError("Say why with --reason.")
    require_raw_files(database := Home(home))
    readings = withdraw(database, file, reason.strip() or "undone", symbol, undo=undo)
    for reading in readings[:_MOST_READINGS_NAMED]:
        named = f"{reading.name or reading.url} ({reading.sha256[:12]}), read with {flags_of(reading)}"
        print(f"{'Put back' if undo else 'Withdrew'} {named}.")
    if more := len(readings[_MOST_READINGS_NAMED:]):
        print(f"And {counted(more, 'other capture')}; meta.withdrawals lists them.")
    if not readings:
        print(f"{file} is not withdrawn." if undo else f"{file} had been withdrawn before.")
    build_and_report(database, promote=not no_promote, allow_shrink=allow_shrink)
