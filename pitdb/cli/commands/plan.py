import math
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import polars as pl
import typer

from pitdb.cli.console import print_table
from pitdb.cli.crawling import print_undone
from pitdb.cli.options import HomeOption, ProvidersOption
from pitdb.crawl.crawler import Crawler
from pitdb.crawl.planning import plan
from pitdb.progress import counted
from pitdb.settings import Settings
from pitdb.store.home import Home

# From the market benchmark in docs/performance.md.
_LEAST_MEMORY_GB = 1
_RAW_MB_FOR_A_GB_OF_MEMORY = 2_000
_RAW_MB_BUILT_A_MINUTE = 120
_BUILT_BYTES_FOR_A_RAW_ONE = 2


def command(
    providers: ProvidersOption = None,
    output: Annotated[Path | None, typer.Option(help="The CSV file. Default: crawl/plan.csv in the home.")] = None,
    home: HomeOption = None,
) -> None:
    """Write what the next update would fetch, ranked, with its time and disk. Fetches nothing.

    Example: pitdb plan --provider sec
    """
    database = Home(home)
    with Crawler(database, providers or ()) as crawler:
        planned = plan(crawler)
    output = output or database.path / "crawl" / "plan.csv"
    output.parent.mkdir(parents=True, exist_ok=True)
    planned.rows.write_csv(output)
    if planned.rows.height:
        print_table(planned.rows)
    print(f"{_summary(planned.rows, database.settings)} Written to {output}.")
    print_undone(planned.undone)


def _summary(rows: pl.DataFrame, settings: Settings) -> str:
    if rows.is_empty():
        return "Nothing is due."
    slowest = rows.group_by("source").agg(pl.sum("seconds")).select(pl.max("seconds")).item()
    raw = rows["disk_megabytes"].sum()
    memory = min(settings.memory_gb, _LEAST_MEMORY_GB + raw / _RAW_MB_FOR_A_GB_OF_MEMORY)
    building = timedelta(minutes=math.ceil(raw / _RAW_MB_BUILT_A_MINUTE))
    return (
        f"{counted(int(rows['requests'].sum()), 'request')}, about {timedelta(seconds=round(slowest))}, "
        f"{raw:,.1f} MB on disk.\nBuilding them takes about {building} on two cores, {memory:.1f} GB of memory, and "
        f"{raw * _BUILT_BYTES_FOR_A_RAW_ONE:,.0f} MB more."
        "\nRequests that depend on tables not yet built, such as a filing's documents, come on top."
    )
