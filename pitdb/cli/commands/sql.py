from typing import Annotated

import typer

import pitdb
from pitdb.cli.options import AsOfOption, FormatOption, HomeOption, OutputOption, ReleaseOption
from pitdb.cli.output import write_result
from pitdb.errors import UsageError


def command(
    query: Annotated[str, typer.Argument(help="DuckDB SQL. Table names work without their schema.")],
    as_of: AsOfOption = None,
    all_versions: Annotated[
        bool, typer.Option("--all-versions", help="Query the stored rows, hindsight included.")
    ] = False,
    release: ReleaseOption = None,
    format_: FormatOption = None,
    output: OutputOption = None,
    home: HomeOption = None,
) -> None:
    """Query what was public at some time.

    Example: pitdb sql "select * from fundamentals where cik = 320193" --as-of 2010-01-26
    """
    if as_of is not None and all_versions:
        raise UsageError("Choose one of --as-of and --all-versions.")
    database = pitdb.connect(home, release=release)
    write_result(database.sql(query) if all_versions else database.as_of(as_of).sql(query), format_, output)
