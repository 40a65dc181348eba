from datetime import UTC, datetime
from typing import Annotated

import typer

from pitdb.cli.options import HomeOption, ReleaseOption
from pitdb.clock.instants import as_day, as_instant
from pitdb.errors import UsageError
from pitdb.reader.explain.cells import find_cells
from pitdb.reader.explain.identity import why_security, why_symbol
from pitdb.reader.explain.render import Explainer
from pitdb.reader.stored import open_release
from pitdb.research.panel.factors import FACTORS
from pitdb.research.panel.user_factors import load_factors
from pitdb.store.home import Home
from pitdb.symbols import canonical_symbol

_OF_THE_MASTER = ("security", "symbol_history", "issuer_history")


def command(
    table: Annotated[str, typer.Argument(help="A table or an extract; or a symbol, to learn why it is that security.")],
    column: Annotated[str | None, typer.Argument(help="One of its columns, or a statement item.")] = None,
    symbol: Annotated[str | None, typer.Option(help="The stock, by its symbol on that date.")] = None,
    date: Annotated[str | None, typer.Option(help="The row's day, month end, period end or report date.")] = None,
    where: Annotated[list[str] | None, typer.Option(help="COLUMN=VALUE, to narrow further. May be repeated.")] = None,
    as_of: Annotated[str | None, typer.Option(help="Only the version that stood then. Default: every one.")] = None,
    release: ReleaseOption = None,
    home: HomeOption = None,
) -> None:
    """Trace a cell to its inputs and their raw files, or say why it is null; or trace a symbol to its evidence.

    Example: pitdb explain factor_panel market_equity --symbol AAPL --date 2020-08-31
    """
    for condition in where or ():
        if "=" not in condition:
            raise UsageError(f"Write --where like period=FY, not {condition!r}.")
    stored, database = open_release(home, release), Home(home)
    name, at = table.lower().rpartition(".")[2], as_instant(as_of) if as_of else None
    if column is None and name in stored.release.tables and not table.isupper():
        raise UsageError(f"Name one of the columns of {name}, such as `pitdb explain prices close --symbol AAPL`.")
    if column is None:
        print(*why_symbol(stored, table, as_day(date or datetime.now(UTC))), sep="\n")
        return
    rows, column = find_cells(
        stored,
        name,
        column,
        symbol=symbol,
        day=as_day(date) if date else None,
        where=dict(condition.split("=", 1) for condition in where or ()),
        at=at,
    )
    explainer = Explainer(stored, [*FACTORS, *load_factors(database.settings.factor_modules, database.path, ())])
    descriptions = {field.name: field.description for field in stored.release.table(name).columns}
    print(f"{column}: {descriptions[column]}")
    for row in rows.iter_rows(named=True):
        heading, *sources = explainer.cell(name, row, column)
        print("", heading, *explainer.null_causes(name, row, column, at), *sources, sep="\n")
    if name in _OF_THE_MASTER:
        print(
            *why_security(
                stored, rows["security_id"][0], symbol and canonical_symbol(symbol), as_day(date) if date else None
            ),
            sep="\n",
        )
    if files := list(explainer.raw_files()):
        print("\nRaw files", *files, sep="\n")
