from typing import Annotated

import polars as pl
import typer

from pitdb.cli.console import FAILURE, complain, print_table, with_bar
from pitdb.cli.options import HomeOption
from pitdb.clock.instants import as_instant
from pitdb.engine.proving import provable_steps, prove
from pitdb.engine.workspace import Workspace
from pitdb.store.home import Home


def command(
    tables: Annotated[list[str] | None, typer.Argument(help="Default: every derived table.")] = None,
    cutoffs: Annotated[int, typer.Option(min=1, help="How many to take in each year of each table.")] = 1,
    at: Annotated[list[str] | None, typer.Option(help="A cutoff of your own instead. May be repeated.")] = None,
    home: HomeOption = None,
) -> None:
    """Rebuild derived tables with the future erased, and require the same rows.

    Example: pitdb prove factor_panel --at "2020-08-31 16:00"
    """
    database, instants = Home(home), [as_instant(moment) for moment in at or ()]
    with database.build_lock():
        workspace = Workspace(database)
        steps = provable_steps(workspace, tables or ())
        proofs = [prove(workspace, step, instants or cutoffs) for step in with_bar(steps, "Replaying")]
    rows = [(table.name, proof.replays, proof.verdict(table)) for proof in proofs for table in proof.tables]
    print_table(pl.DataFrame(rows, schema=["table", "replays", "result"], orient="row"))
    for violation in (violations := [violation for proof in proofs for violation in proof.violations]):
        complain(str(violation))
    if violations:
        raise typer.Exit(FAILURE)
