"""Which security a CUSIP stands for, from the dated pairs of CUSIP and symbol in fails-to-deliver files."""

import polars as pl

from pitdb.contract.columns import SECURITY_ID, Column
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.identity.placing import PLACING, with_security_id

CUSIP_LINKS = Table(
    "work.cusip_links",
    "A CUSIP names one issue for life, so its first link reaches back and its last one stays open.",
    columns=(
        Column("cusip", pl.String, "Nine characters."),
        Column("start_date", pl.Date, "The first day; null for the first link.", nullable=True),
        Column("end_date", pl.Date, "The last day; null for the last link.", nullable=True),
        SECURITY_ID,
    ),
    key=("cusip", "start_date"),
)

LINKING = Use(CUSIP_LINKS, during=("start_date", "end_date"))
"""What a step must use to call `with_linked_security`."""


@builds(CUSIP_LINKS, uses=[SYMBOL_EVIDENCE, *PLACING])
def cusip_links(inputs: Inputs) -> pl.DataFrame:
    seen = inputs[SYMBOL_EVIDENCE].filter(evidence="fails_to_deliver").drop_nulls("cusip")
    pairs = seen.select("cusip", "symbol", "date", "symbol_date").unique().collect()
    placed = with_security_id(pairs, inputs, "date", compact=True).drop_nulls("security_id")
    holder, day = pl.col("security_id"), pl.col("date")
    return (
        placed.select("cusip", "date", "security_id")
        .unique()
        .filter(pl.len().over("cusip", "date") == 1)
        .sort("cusip", "date")
        .filter(holder.ne_missing(holder.shift().over("cusip")))
        .with_columns(
            start_date=pl.when(~pl.col("cusip").is_first_distinct()).then(day),
            end_date=day.shift(-1).over("cusip") - pl.duration(days=1),
        )
    )


def with_linked_security(rows: pl.DataFrame, inputs: Inputs, day: str) -> pl.DataFrame:
    """Null where the CUSIP is not known."""
    on = pl.col(day)
    linked = (
        rows.select("cusip", day)
        .unique()
        .join(inputs[CUSIP_LINKS].collect(), on="cusip")
        .filter(on.is_between(pl.col("start_date").fill_null(on), pl.col("end_date").fill_null(on)))
        .select("cusip", day, "security_id")
    )
    return rows.join(linked, on=["cusip", day], how="left", maintain_order="left")
