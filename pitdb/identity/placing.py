"""Gives rows their `security_id`, or logs them until the evidence arrives."""

from collections.abc import Callable

import polars as pl

from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, Use
from pitdb.identity.contracts import HISTORY_OWNERS, ISSUER_HISTORY, OWN_IDS, SYMBOL_HISTORY, VOIDS
from pitdb.symbols import without_punctuation

PLACING = (
    Use(
        SYMBOL_HISTORY,
        during=("start_date", "end_date"),
        columns=("symbol", "start_date", "end_date", "security_id"),
        premise=True,
    ),
    Use(
        HISTORY_OWNERS,
        during=("first_date", "last_date"),
        columns=("symbol", "symbol_date", "security_id", "earlier_until", "earlier_id"),
    ),
    Use(OWN_IDS),
    Use(VOIDS),
)
"""What a step must use to call `place`."""

ISSUERS = Use(ISSUER_HISTORY, columns=("security_id", "cik", "start_date", "end_date"), premise=True)


Finder = Callable[[pl.DataFrame, Inputs], pl.Series]


def place(
    load: Load, inputs: Inputs, day: str | pl.Expr, *, compact: bool = False, otherwise: Finder | None = None
) -> Load:
    """Looks `symbol` up on `day`, or on the capture day where the endpoint files whole histories under it.

    `compact` is for symbols that have lost their punctuation. A source's `own_id` may stand in for a symbol.
    `otherwise` finds the rows that neither places. Rows that a correction voids are logged with its reason.
    """
    placed = load.then(lambda rows: with_security_id(rows, inputs, day, compact=compact))
    if otherwise:
        placed = placed.with_columns(pl.col("security_id").fill_null(otherwise(placed.rows, inputs)))
    voids = inputs[VOIDS].filter(pl.col("table").is_in(inputs.tables)).collect()
    if voids.height:
        placed = placed.then(_with_void, voids, day).reject(pl.col("_void").is_not_null(), pl.col("_void"))
        placed = placed.then(pl.DataFrame.drop, "_void")
    return placed.reject(pl.col("security_id").is_null(), "no security is known to hold the symbol on that day")


def with_security_id(rows: pl.DataFrame, inputs: Inputs, day: str | pl.Expr, *, compact: bool = False) -> pl.DataFrame:
    """Adds `security_id`, which is null where no security is known."""
    asked = rows.lazy().with_columns(_day=day)
    own = inputs[OWN_IDS].rename({"security_id": "_own"})
    by_symbol = (
        pl.when(pl.col("symbol_date").is_null())
        .then("_holder")
        .when(pl.col("_day") <= pl.col("earlier_until"))
        .then("earlier_id")
        .otherwise("_owner")
    )
    return (
        asked.join(_holders(asked, inputs, compact), on=["symbol", "_day"], how="left", maintain_order="left")
        .join(_owners(asked, inputs), on=["symbol", "symbol_date"], how="left", maintain_order="left")
        .join(own, on="symbol", how="left", maintain_order="left")
        .with_columns(security_id=pl.coalesce("_own", by_symbol))
        .drop("_day", "_holder", "_owner", "_own", "earlier_until", "earlier_id")
        .collect()
    )


def _with_void(rows: pl.DataFrame, voids: pl.DataFrame, day: str | pl.Expr) -> pl.DataFrame:
    asked = rows.lazy().select("security_id", "symbol", "source", day=day).with_row_index()
    by_id = asked.join(voids.lazy().drop("symbol"), on="security_id")
    by_symbol = asked.join(voids.lazy().filter(pl.col("security_id").is_null()).drop("security_id"), on="symbol")
    is_meant = pl.col("day").is_between("start_date", "end_date") & (pl.col("provider") == pl.col("source")).fill_null(
        True
    )
    voided = pl.concat([by_id, by_symbol]).filter(is_meant).group_by("index").agg(_void=pl.min("reason"))
    return rows.with_row_index().join(voided.collect(), on="index", how="left", maintain_order="left").drop("index")


def _holders(asked: pl.LazyFrame, inputs: Inputs, compact: bool) -> pl.LazyFrame:
    spans = inputs[SYMBOL_HISTORY]
    return (
        asked.filter(pl.col("symbol_date").is_null())
        .select("symbol", "_day")
        .unique()
        .join(spans.with_columns(without_punctuation(pl.col("symbol"))) if compact else spans, on="symbol")
        .filter(pl.col("_day").is_between("start_date", pl.col("end_date").fill_null(pl.col("_day"))))
        .select("symbol", "_day", _holder="security_id")
        .unique()
        .unique(["symbol", "_day"], keep="none")  # Without its dot, AB.C cannot be told from ABC.
    )


def _owners(asked: pl.LazyFrame, inputs: Inputs) -> pl.LazyFrame:
    owners = (
        inputs[HISTORY_OWNERS]
        .select("symbol", "symbol_date", "earlier_until", "earlier_id", _owner="security_id")
        .sort("symbol_date")
    )
    captures = asked.select("symbol", "symbol_date").drop_nulls().unique().sort("symbol_date")
    return captures.join_asof(owners, on="symbol_date", by="symbol", check_sortedness=False)
