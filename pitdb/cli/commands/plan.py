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
from pitdb.store.home import Home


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
    print(f"{_summary(planned.rows)} Written to {output}.")
    print_undone(planned.undone)


def _summary(rows: pl.DataFrame) -> str:
    if rows.is_empty():
        return "Nothing is due."
    slowest = rows.group_by("source").agg(pl.sum("seconds")).select(pl.max("seconds")).item()
    unmeasured = rows["disk_megabytes"].null_count()
    disk = f"{rows['disk_megabytes'].sum():,.1f} MB on disk" if unmeasured < rows.height else "disk space unknown"
    advice = f" ({counted(unmeasured, 'endpoint')} not measured; see `pitdb probe`)" if unmeasured else ""
    return (
        f"{counted(int(rows['requests'].sum()), 'request')}, about {timedelta(seconds=round(slowest))}, {disk}{advice}."
        "\nFurther pages, and requests that depend on tables not yet built, come on top."
    )
