from typing import Annotated

import polars as pl
import typer

from pitdb.cli.console import print_table
from pitdb.cli.options import HomeOption, ReleaseOption
from pitdb.crawl.report import left_undone
from pitdb.progress import counted
from pitdb.reader import status
from pitdb.reader.stored import Stored, open_release
from pitdb.release.postgres_sync import mend
from pitdb.store.home import Home

_MAX_REASONS = 15


def command(
    failures: Annotated[bool, typer.Option("--failures", help="List the filings that do not reconcile.")] = False,
    release: ReleaseOption = None,
    home: HomeOption = None,
) -> None:
    """Show freshness, coverage, rejections and what was not done.

    Example: pitdb status --failures
    """
    database = Home(home)
    try:
        mend(database)
        stored = open_release(home, release)
        if failures:
            _print_failures(stored)
        else:
            _print_release(stored, simulated=bool(database.settings.simulated))
    finally:
        # A first crawl that failed leaves no release, and that is when this matters most.
        if not failures and (undone := left_undone(database)):
            print("\nNot done by the last crawl", *undone, sep="\n  ")


def _print_failures(stored: Stored) -> None:
    unreconciled = stored.at("balance_checks", stored.release.created_at).filter(pl.col("status") != "reconciles")
    shown = unreconciled.drop("available_at", "available_rule", "superseded_at", "source", "raw_sha256", strict=False)
    print_table(shown.sort("status", "cik", "accession").collect())


def _print_release(stored: Stored, *, simulated: bool) -> None:
    files = counted(stored.release.tables["manifest"].rows, "raw file")
    print(f"Release {stored.release.id}, from {files}{' of SIMULATED data' if simulated else ''}\n")
    print_table(status.freshness(stored))
    if empty := [name for name, table in stored.release.tables.items() if not table.rows and table.schema != "meta"]:
        print(f"Empty: {', '.join(empty)}")
    if (coverage := status.coverage(stored)).height:
        print("\nCoverage")
        print_table(coverage)
    if checks := status.reconciliation(stored):
        tally = ", ".join(f"{count:,} {name}" for name, count in checks.items())
        print(f"\nBalance sheets: {tally}. `pitdb status --failures` lists all that do not reconcile.")
    if conflicts := stored.release.tables["identity_conflicts"].rows:
        print(f"\nIdentity: {counted(conflicts, 'conflict')} that evidence cannot settle, in identity_conflicts.")
    if (rejections := status.rejections(stored)).height:
        total = counted(int(rejections["rows"].sum()), "row")
        print(f"\nRejected: {total}, in meta.ingest_log. The commonest reasons:")
        print_table(rejections.head(_MAX_REASONS))
