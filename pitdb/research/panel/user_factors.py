"""Factors from the user's own modules, which `factor_modules` names in the settings."""

import hashlib
import runpy
import traceback
from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from pitdb.contract.table import Rule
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


def evaluated(factors: Sequence[Factor], rows: pl.DataFrame, other_inputs: Iterable[str] = ()) -> pl.DataFrame:
    """Adds the factors one after the other, so that a factor can use those before it."""
    for factor in factors:
        for name in sorted(set(factor.expression.meta.root_names()) - set(rows.columns)):
            hint = suggest(name, [*rows.columns, *other_inputs])
            raise UsageError(f"The factor {factor.name} uses {name!r}, which is no input.{hint}")
        try:
            rows = rows.with_columns(factor.column)
        except pl.exceptions.PolarsError as error:
            raise UsageError(f"The factor {factor.name} fails: {str(error).partition(chr(10))[0]}") from error
    return rows


def believable(factor: Factor) -> Rule:
    """The rule that a factor does not predict a year's labels as if it had read them, which erasing cannot see."""
    return Rule(
        f"{factor.name}_is_believable",
        "Its rank correlation with `fwd_ret_1m` is one that a factor can have without look-ahead. "
        "`Factor(..., allow_high_ic=True)` overrules this.",
        ~_predicts_too_well(pl.col(factor.name)) | pl.col("fwd_ret_1m").is_null(),
    )


def _predicts_too_well(factor: pl.Expr) -> pl.Expr:
    is_paired = factor.is_not_null() & pl.col("fwd_ret_1m").is_not_null()
    both = [pl.when(is_paired).then(side) for side in (factor, pl.col("fwd_ret_1m"))]
    within_months = [(side.rank() / (side.count() + 1) - 0.5).over("month_end") for side in both]
    pairs, months = is_paired.sum(), pl.col("month_end").filter(is_paired).n_unique()
    # Beta has a correlation of 0.6 in the month of a crash, and a few stocks can have any.
    believable_ic = 0.25 + 0.6 / months.sqrt() + 3 / (pairs - months).sqrt()
    is_a_copy = (pairs >= 10) & (pl.corr(*(side.rank() for side in both)).fill_nan(0).abs() > 0.98)
    return is_a_copy | (pl.corr(*within_months).fill_nan(0).abs() > believable_ic)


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
    return text + str(factor.allow_high_ic)
