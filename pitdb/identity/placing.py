"""Gives rows their `security_id`, or logs them until the evidence arrives."""

import polars as pl

from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, Use
from pitdb.identity.contracts import HISTORY_OWNERS, SYMBOL_HISTORY

PLACING = (
    Use(
        SYMBOL_HISTORY,
        during=("start_date", "end_date"),
        columns=("symbol", "start_date", "end_date", "security_id"),
    ),
    Use(HISTORY_OWNERS, during=("first_date", "last_date")),
)
"""What a step must use to call `place`."""


def place(load: Load, inputs: Inputs, day: str | pl.Expr) -> Load:
    """Looks `symbol` up on `day`, or on the capture day where the endpoint files whole histories under it."""
    placed = load.then(with_security_id, inputs, day)
    return placed.reject(pl.col("security_id").is_null(), "no security is known to hold the symbol on that day")


def with_security_id(rows: pl.DataFrame, inputs: Inputs, day: str | pl.Expr) -> pl.DataFrame:
    """Null where no security is known."""
    asked = rows.with_columns(_day=day)
    spans = inputs[SYMBOL_HISTORY].collect()
    by_day = (
        asked.select("symbol", "_day")
        .unique()
        .join(spans, on="symbol")
        .filter(pl.col("_day").is_between("start_date", pl.col("end_date").fill_null(pl.col("_day"))))
        .select("symbol", "_day", _holder="security_id")
    )
    owners = inputs[HISTORY_OWNERS].select("symbol", "symbol_date", _owner="security_id").collect()
    return (
        asked.join(by_day, on=["symbol", "_day"], how="left", maintain_order="left")
        .join(owners, on=["symbol", "symbol_date"], how="left", maintain_order="left")
        .with_columns(security_id=pl.when(pl.col("symbol_date").is_null()).then("_holder").otherwise("_owner"))
        .drop("_day", "_holder", "_owner")
    )
