from typing import Annotated

import polars as pl
import typer

from pitdb.cli.console import print_table
from pitdb.cli.options import HomeOption, ReleaseOption
from pitdb.crawl.report import Undone, left_undone
from pitdb.crawl.request import State
from pitdb.progress import counted
from pitdb.reader import status
from pitdb.reader.stored import Stored, open_release
from pitdb.release.postgres_sync import mend
from pitdb.store.home import Home

_MOST_REASONS = 3
_MOST_UNDONE = 4
_MAIN_TABLES = ("prices", "filings", "fundamentals", "earnings", "factor_panel")


def command(
    failures: Annotated[bool, typer.Option("--failures", help="List the filings that do not reconcile.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="List every table, year, reason and request.")] = False,
    release: ReleaseOption = None,
    home: HomeOption = None,
) -> None:
    """Show freshness, coverage, rejections and what was not done, in a screenful.

    Example: pitdb status --failures
    """
    database = Home(home)
    try:
        mend(database)
        stored = open_release(home, release)
        if failures:
            _print_failures(stored)
        else:
            _print_release(stored, simulated=bool(database.settings.simulated), everything=everything)
    finally:
        # A first crawl that failed leaves no release, and that is when this matters most.
        if not failures and (undone := left_undone(database)):
            shown = undone if everything else sorted(undone, key=_gravity)[:_MOST_UNDONE]
            more = [f"and {len(undone) - len(shown)} more"] if len(shown) < len(undone) else []
            print("\nNot done by the last crawl", *shown, *more, sep="\n  ")


def _gravity(undone: Undone) -> tuple[bool, bool]:
    return undone.reason != State.FAILED, undone.reason in (State.ABSENT, "not enabled")


def _print_failures(stored: Stored) -> None:
    unreconciled = stored.at("balance_checks", stored.release.created_at).filter(pl.col("status") != "reconciles")
    shown = unreconciled.drop("available_at", "available_rule", "superseded_at", "source", "raw_sha256", strict=False)
    print_table(shown.sort("status", "cik", "accession").collect())


def _print_release(stored: Stored, *, simulated: bool, everything: bool) -> None:
    files = counted(stored.release.tables["manifest"].rows, "raw file")
    print(f"Release {stored.release.id}, from {files}{' of SIMULATED data' if simulated else ''}")
    tables = status.freshness(stored)
    if (
        main := tables.filter(pl.col("table").str.split(".").list.last().is_in(_MAIN_TABLES))
    ).height and not everything:
        tables = main
    print_table(tables)
    if everything:
        empty = [name for name, table in stored.release.tables.items() if not table.rows and table.schema != "meta"]
        print(f"Empty: {', '.join(empty) or 'none'}")
        print_table(status.coverage(stored))
    summary = status.summary(stored)
    stocks = f"{counted(summary.stocks, 'stock')} with prices, {summary.dead_stocks:,} of them dead"
    print(f"Coverage: {stocks}; {summary.filers:,} with statements.", *summary.cautions, sep="\n")
    if checks := status.reconciliation(stored):
        print(f"Balance sheets: {', '.join(f'{count:,} {name}' for name, count in checks.items())}. See --failures.")
    if conflicts := stored.release.tables["identity_conflicts"].rows:
        print(f"Identity: {counted(conflicts, 'conflict')} that evidence cannot settle, in identity_conflicts.")
    if summary.rejected:
        print(f"Rejected: {counted(summary.rejected, 'row')}, in meta.ingest_log:")
        for table, reason, rows in status.rejections(stored).rows()[: None if everything else _MOST_REASONS]:
            print(f"  {rows:>9,} of {table}: {reason}")
    if not everything:
        print("`pitdb report` draws all this on a page, and --all lists it.")
