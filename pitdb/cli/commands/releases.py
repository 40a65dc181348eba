from typing import Annotated

import polars as pl
import typer

from pitdb.cli.console import print_table
from pitdb.cli.options import HomeOption, ReleaseOption
from pitdb.errors import UsageError
from pitdb.progress import counted
from pitdb.release.postgres_sync import mend
from pitdb.release.pruning import prunable, prune
from pitdb.store.diff import Difference, difference
from pitdb.store.home import Home
from pitdb.store.releases import Releases

command = typer.Typer(rich_markup_mode=None)


@command.callback(invoke_without_command=True)
def list_all(context: typer.Context, home: HomeOption = None) -> None:
    """List, pin, compare and prune releases.

    Example: pitdb releases
    """
    context.obj = home
    if context.invoked_subcommand:
        return
    releases = Releases(_opened(context, home).storage)
    current, pins = releases.get().id, releases.pins()
    rows = [
        (
            release.id,
            f"{release.created_at:%Y-%m-%d %H:%M} UTC",
            sum(table.rows for table in release.tables.values()),
            "current" if release.id == current else "",
            ", ".join(name for name, pinned in pins.items() if pinned == release.id),
        )
        for release in releases.all()
    ]
    print_table(pl.DataFrame(rows, schema=["release", "created", "rows", "state", "pinned as"], orient="row"))


@command.command()
def pin(
    context: typer.Context,
    name: Annotated[str, typer.Argument(help="A name that works wherever a release is asked for, or a release's id.")],
    release: ReleaseOption = None,
    home: HomeOption = None,
) -> None:
    """Name a release, and keep it from being pruned.

    Example: pitdb releases pin momentum-paper
    """
    database = _opened(context, home)
    releases = Releases(database.storage)
    with database.build_lock():
        pinned = releases.get(release or (name if name in releases.ids() else None))
        releases.pin(name, pinned)
    print(f"Release {pinned.id} is pinned as {name}.")


@command.command()
def unpin(context: typer.Context, name: str, home: HomeOption = None) -> None:
    """Free a name. The release stays until it is pruned.

    Example: pitdb releases unpin momentum-paper
    """
    Releases(_opened(context, home).storage).unpin(name)
    print(f"{name} is no longer pinned.")


@command.command()
def diff(
    context: typer.Context,
    old: Annotated[str | None, typer.Argument(help="Default: the one before the current release.")] = None,
    new: Annotated[str | None, typer.Argument(help="Default: the current release.")] = None,
    home: HomeOption = None,
) -> None:
    """Count the rows added, changed and removed in each table.

    Example: pitdb releases diff momentum-paper
    """
    storage = _opened(context, home).storage
    after = Releases(storage).get(new)
    if (name := old or after.previous) is None:
        raise UsageError(f"Release {after.id} is the first, so there is none to compare it with.")
    before = Releases(storage).get(name)
    tables = sorted(before.tables.keys() | after.tables.keys())
    found = {table: difference(storage, before.tables.get(table), after.tables.get(table)) for table in tables}
    rows = [(table, *counts) for table, counts in found.items() if any(counts)]
    print(f"From {before.id} to {after.id}, {len(rows)} of {counted(len(tables), 'table')} changed.")
    if rows:
        print_table(pl.DataFrame(rows, schema=["table", *Difference._fields], orient="row"))


@command.command("prune")
def prune_old(
    context: typer.Context,
    names: Annotated[list[str] | None, typer.Argument(help="Default: all but the newest.")] = None,
    keep: Annotated[int, typer.Option(min=1, help="How many of the newest to keep.")] = 2,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would go.")] = False,
    home: HomeOption = None,
) -> None:
    """Remove old releases and unused files: never a pinned or current release, and nothing in raw/.

    Example: pitdb releases prune --keep 10
    """
    database = _opened(context, home)
    with database.build_lock():
        doomed = prunable(Releases(database.storage), keep, names or ())
        if not dry_run:
            prune(database, doomed)
    print(f"{'Would remove' if dry_run else 'Removed'} {counted(len(doomed), 'release')}.", *doomed, sep="\n  ")


def _opened(context: typer.Context, home: HomeOption) -> Home:
    """`--home` may stand before the subcommand or after it."""
    database = Home(home or context.obj)
    mend(database)
    return database
