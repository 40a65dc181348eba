"""Gathers the commands: each module in `commands` is one, and has a `command`."""

import importlib
import pkgutil
from collections.abc import Sequence
from typing import Annotated

import typer

from pitdb.cli import commands
from pitdb.code_version import package_version


def application(arguments: Sequence[str] = ()) -> typer.Typer:
    """Loads only the command that is asked for, so that `pitdb sql` does not wait for Dagster."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_options)
    modules = {module.name.rstrip("_"): module.name for module in pkgutil.iter_modules(commands.__path__)}
    asked = [name for name in arguments[:1] if name in modules]
    for name in [] if "--version" in arguments[:1] else asked or modules:
        command = importlib.import_module(f"{commands.__name__}.{modules[name]}").command
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"pitdb {package_version()}")
        raise typer.Exit


def _options(
    _: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_print_version)] = False,
) -> None:
    """A point-in-time database of US stocks.

    Example: pitdb demo
    """
