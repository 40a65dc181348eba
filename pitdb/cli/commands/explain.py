from typing import Annotated

import typer

from pitdb.cli.options import HomeOption, ReleaseOption
from pitdb.clock.instants import as_day, as_instant
from pitdb.errors import UsageError
from pitdb.reader.explain.cells import find_cells
from pitdb.reader.explain.render import Explainer
from pitdb.reader.stored import open_release
from pitdb.research.panel.factors import FACTORS
from pitdb.research.panel.user_factors import load_factors
from pitdb.store.home import Home


def command(
    table: Annotated[str, typer.Argument(help="A table or an extract.")],
    column: Annotated[str, typer.Argument(help="One of its columns, or a statement item.")],
    symbol: Annotated[str | None, typer.Option(help="The stock, by its symbol on that date.")] = None,
    date: Annotated[str | None, typer.Option(help="The row's day, month end, period end or report date.")] = None,
    where: Annotated[list[str] | None, typer.Option(help="COLUMN=VALUE, to narrow further. May be repeated.")] = None,
    as_of: Annotated[str | None, typer.Option(help="Only the version that stood then. Default: every one.")] = None,
    release: ReleaseOption = None,
    home: HomeOption = None,
) -> None:
    """Trace one cell to its inputs, when each became public, and their raw files.

    Example: pitdb explain factor_panel market_equity --symbol AAPL --date 2020-08-31
    """
    for condition in where or ():
        if "=" not in condition:
            raise UsageError(f"Write --where like period=FY, not {condition!r}.")
    stored, database = open_release(home, release), Home(home)
    name = table.lower().rpartition(".")[2]
    rows, column = find_cells(
        stored,
        name,
        column,
        symbol=symbol,
        day=as_day(date) if date else None,
        where=dict(condition.split("=", 1) for condition in where or ()),
        at=as_instant(as_of) if as_of else None,
    )
    explainer = Explainer(stored, [*FACTORS, *load_factors(database.settings.factor_modules, database.path, ())])
    descriptions = {field.name: field.description for field in stored.release.table(name).columns}
    print(f"{column}: {descriptions[column]}")
    for row in rows.iter_rows(named=True):
        print("", *explainer.cell(name, row, column), sep="\n")
    if files := list(explainer.raw_files()):
        print("\nRaw files", *files, sep="\n")
