"""Factors from the user's own modules, which `factor_modules` names in the settings."""

import hashlib
import runpy
import traceback
from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from pitdb.errors import UsageError, suggest
from pitdb.research.panel.factor import Factor


def load_factors(modules: Iterable[str], home: Path, taken: Container[str]) -> list[Factor]:
    """The factors of the user's modules. Each is run afresh, so that a long-running Dagster sees an edit."""
    factors: dict[str, Factor] = {}
    for module in modules:
        listed = _run(module, home).get("FACTORS")
        if not isinstance(listed, list | tuple) or not all(isinstance(entry, Factor) for entry in listed):
            raise UsageError(f"{module} must have a list of pitdb.Factor named FACTORS.")
        for factor in listed:
            if factor.name in taken or factor.name in factors:
                raise UsageError(f"{module}: the name {factor.name!r} is taken. Give the factor another.")
            factors[factor.name] = factor
    return list(factors.values())


def version_of(factors: Iterable[Factor]) -> str:
    """The checksum of the expressions themselves, so that it covers whatever the module imported to make them."""
    return hashlib.sha256("".join(map(_serialized, factors)).encode()).hexdigest()


def evaluated(factors: Sequence[Factor], rows: pl.DataFrame) -> pl.DataFrame:
    """Adds the factors one after the other, so that a factor can use those before it."""
    for factor in factors:
        for name in sorted(set(factor.expression.meta.root_names()) - set(rows.columns)):
            raise UsageError(f"The factor {factor.name} uses {name!r}, which is no input.{suggest(name, rows.columns)}")
        try:
            rows = rows.with_columns(factor.column)
        except pl.exceptions.PolarsError as error:
            raise UsageError(f"The factor {factor.name} fails: {str(error).partition(chr(10))[0]}") from error
    return rows


def _run(module: str, home: Path) -> dict[str, Any]:
    is_file = module.endswith(".py")
    path = home / Path(module).expanduser()
    if is_file and not path.is_file():
        raise UsageError(f"The setting factor_modules names {path}, which does not exist.")
    try:
        return runpy.run_path(str(path)) if is_file else runpy.run_module(module)
    except Exception as error:
        own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        where = f"{own[0].filename}, line {own[0].lineno}" if own else f"The factor module {module}"
        raise UsageError(f"{where}: {type(error).__name__}: {error}") from error


def _serialized(factor: Factor) -> str:
    refusal = UsageError(
        f"The factor {factor.name} calls a Python function, which could read data that the replay proof cannot "
        "erase. Write it with Polars expressions alone."
    )
    try:
        text = factor.column.meta.serialize(format="json")
    except pl.exceptions.PolarsError:
        raise refusal from None
    if '"AnonymousFunction"' in text:
        raise refusal
    return text
