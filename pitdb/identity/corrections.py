"""The corrections that are in force, the rows that they void and the moves that they confirm."""

import polars as pl

from pitdb.contract.step import Inputs, Result, System, builds
from pitdb.contract.table import Table
from pitdb.datasets.identity import CORRECTIONS
from pitdb.identity.contracts import CONFIRMATIONS, SECURITY_ALIASES, SYMBOL_HISTORY, VOIDS

FIELDS = tuple(name for name in CORRECTIONS.columns if name not in ("line", "undo", "reason"))

VOIDED_BECAUSE = pl.format("voided by correction {} of {}: {}", "line", pl.col("raw_sha256").str.head(8), "reason")
"""The reason that a voided row is logged with."""


def in_force(corrections: pl.LazyFrame) -> pl.LazyFrame:
    """The lines not undone. Of equal lines the newest stands, so a file can be extended and imported again."""
    newest = corrections.sort("captured_at", "raw_sha256", "line").unique(FIELDS, keep="last", maintain_order=True)
    return newest.filter(~pl.col("undo").fill_null(False))


def with_holder(lines: pl.LazyFrame, symbol_history: pl.LazyFrame) -> pl.LazyFrame:
    """Adds `holder`, the security that held each line's symbol on its date."""
    spans = symbol_history.select("symbol", "start_date", until="end_date", holder="security_id")
    is_held = pl.col("date").is_between("start_date", pl.col("until").fill_null(pl.col("date")))
    held = lines.select("symbol", "date").unique().join(spans, on="symbol").filter(is_held)
    return lines.join(held.drop("start_date", "until"), on=["symbol", "date"], how="left", maintain_order="left")


def with_security_meant(lines: pl.LazyFrame, inputs: Inputs) -> pl.LazyFrame:
    """Adds `meant`: the security that a line names by an id, old or new, or by its symbol."""
    aliases = inputs[SECURITY_ALIASES].select(security_id="alias_id", merged_into="security_id")
    known = with_holder(lines, inputs[SYMBOL_HISTORY]).join(aliases, on="security_id", how="left")
    return known.with_columns(meant=pl.coalesce("merged_into", "security_id", "holder"))


@builds(VOIDS, CONFIRMATIONS, uses=[CORRECTIONS, SYMBOL_HISTORY, SECURITY_ALIASES])
def voids(inputs: Inputs) -> dict[Table | System, Result]:
    lines = with_security_meant(in_force(inputs[CORRECTIONS]).drop_nulls("date"), inputs).with_columns(
        security_id="meant", end_date=pl.coalesce("end_date", "date"), reason=VOIDED_BECAUSE
    )
    return {
        VOIDS: lines.filter(action="void").drop_nulls("table").rename({"date": "start_date"}),
        CONFIRMATIONS: lines.filter(action="confirm").drop_nulls("security_id").unique(CONFIRMATIONS.key),
    }
