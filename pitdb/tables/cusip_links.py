"""Which security a CUSIP stands for, from the dated pairs of CUSIP and symbol in fails-to-deliver files."""

import polars as pl

from pitdb.contract.columns import SECURITY_ID, Column
from pitdb.contract.ordering import continues
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.identity.placing import PLACING, with_security_id

_IS_A_FAIL = (pl.col("evidence") == "fails_to_deliver") & pl.col("cusip").is_not_null()

CUSIP_HOLDERS = Table(
    "work.cusip_holders",
    "The first day of each year on which a CUSIP was seen with a security, and each day on which that changed.",
    columns=(Column("cusip", pl.String, "Nine characters."), Column("date", pl.Date, "The day."), SECURITY_ID),
    key=("cusip", "date"),
    dated_by="date",
)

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

LINKING = Use(CUSIP_LINKS, during=("start_date", "end_date"), on="cusip")
"""What a step must use to call `with_linked_security`."""


@builds(CUSIP_HOLDERS, uses=[Use(SYMBOL_EVIDENCE, where=lambda _: _IS_A_FAIL), *PLACING], yearly=True)
def cusip_holders(inputs: Inputs) -> pl.DataFrame:
    pairs = inputs[SYMBOL_EVIDENCE].select("cusip", "symbol", "date", "symbol_date").unique().collect()
    placed = with_security_id(pairs, inputs, "date", compact=True).drop_nulls("security_id")
    return _changes(placed.select(CUSIP_HOLDERS.schema.names()).unique().unique(CUSIP_HOLDERS.key, keep="none"))


@builds(CUSIP_LINKS, uses=[CUSIP_HOLDERS])
def cusip_links(inputs: Inputs) -> pl.DataFrame:
    return _changes(inputs[CUSIP_HOLDERS].collect()).with_columns(
        start_date=pl.when(continues(["cusip"])).then("date"),
        end_date=pl.col("date").shift(-1).over("cusip") - pl.duration(days=1),
    )


def _changes(holders: pl.DataFrame) -> pl.DataFrame:
    return holders.sort(CUSIP_HOLDERS.key).filter(~continues(["cusip", "security_id"]))


def with_linked_security(rows: pl.DataFrame, inputs: Inputs, day: str) -> pl.DataFrame:
    """Adds the security that each CUSIP stands for; null where the CUSIP is not known."""
    on = pl.col(day)
    linked = (
        rows.select("cusip", day)
        .unique()
        .join(inputs[CUSIP_LINKS].collect(), on="cusip")
        .filter(on.is_between(pl.col("start_date").fill_null(on), pl.col("end_date").fill_null(on)))
        .select("cusip", day, "security_id")
    )
    return rows.join(linked, on=["cusip", day], how="left", maintain_order="left")
