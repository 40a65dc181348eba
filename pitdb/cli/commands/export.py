from pathlib import Path
from typing import Annotated

import typer

import pitdb
from pitdb.cli.options import AsOfOption, HomeOption, ReleaseOption
from pitdb.progress import counted


def command(
    extract: Annotated[str, typer.Argument(help="factor_panel, earnings_spine or options_snapshots.")],
    output: Annotated[Path | None, typer.Option(help="Default: EXTRACT.parquet here.")] = None,
    as_of: AsOfOption = None,
    release: ReleaseOption = None,
    home: HomeOption = None,
) -> None:
    """Write an extract as it stood at some time, and beside it its lists of features and labels.

    Example: pitdb export factor_panel --as-of 2020-01-01 --output train.parquet
    """
    path = output or Path(f"{extract}.parquet")
    written = pitdb.connect(home, release=release).as_of(as_of).export(extract, path)
    lists = f"{counted(len(written['features']), 'feature')} and {counted(len(written['labels']), 'label')}"
    print(f"Wrote {counted(written['rows'], 'row')} to {path}; {path.with_suffix('.json')} lists its {lists}.")
