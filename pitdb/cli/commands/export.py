from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Literal

import typer

import pitdb
from pitdb.cli.console import complain
from pitdb.cli.options import AsOfOption, HomeOption, ReleaseOption
from pitdb.clock.instants import as_instant
from pitdb.errors import UsageError
from pitdb.progress import counted
from pitdb.reader.prices import Bars
from pitdb.reader.stored import open_release
from pitdb.reader.zipline import FIRST_DAY, write_csvdir


def command(
    extract: Annotated[str, typer.Argument(help="An extract, such as factor_panel; or prices, for zipline.")],
    output: Annotated[Path | None, typer.Option(help="Default: EXTRACT.parquet here, or the folder csvdir.")] = None,
    format_: Annotated[
        Literal["parquet", "zipline"], typer.Option("--format", help="zipline writes a csvdir.")
    ] = "parquet",
    as_of: AsOfOption = None,
    release: ReleaseOption = None,
    home: HomeOption = None,
) -> None:
    """Write an extract as it stood at some time, and beside it its lists of features and labels.

    Example: pitdb export factor_panel --as-of 2020-01-01 --output train.parquet
    """
    if format_ == "zipline":
        if extract.lower().removeprefix("public.") != "prices":
            raise UsageError("Only prices are written for zipline: `pitdb export prices --format zipline`.")
        _write_for_zipline(
            Bars(open_release(home, release), as_instant(as_of or datetime.now(UTC)), None), output or Path("csvdir")
        )
        return
    path = output or Path(f"{extract}.parquet")
    written = pitdb.connect(home, release=release).as_of(as_of).export(extract, path)
    lists = f"{counted(len(written['features']), 'feature')} and {counted(len(written['labels']), 'label')}"
    print(f"Wrote {counted(written['rows'], 'row')} to {path}; {path.with_suffix('.json')} lists its {lists}.")


def _write_for_zipline(bars: Bars, folder: Path) -> None:
    written = write_csvdir(bars, folder)
    print(f"Wrote {counted(written.bars, 'bar')} of {counted(written.stocks, 'stock')} to {folder / 'daily'}.")
    if written.unpriced:
        complain(f"Left out {counted(written.unpriced, 'bar')} whose traded prices are not known.")
    if written.early:
        complain(
            f"Left out {counted(written.early, 'bar')} from before {FIRST_DAY.year}, when zipline's calendar begins."
        )
    if written.withheld:
        complain(
            f"zipline will take as real {counted(written.withheld, 'move')} that pitdb withholds: see meta.large_moves."
        )
