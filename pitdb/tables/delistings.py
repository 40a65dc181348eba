import polars as pl

from pitdb.clock.availability import at_end_of
from pitdb.contract.columns import AVAILABILITY, SECURITY_ID, Column
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.identity.contracts import ENDINGS

_IS_PERFORMANCE = {"bankruptcy": True, "dropped": True, "acquisition": False, "exchange_offer": False}

DELISTINGS = Table(
    "public.delistings",
    "When and why a security left the exchanges.",
    columns=(
        SECURITY_ID,
        Column("date", pl.Date, "The last day of trading there."),
        Column("reason", pl.String, "acquisition, exchange_offer, liquidation, bankruptcy, dropped or unknown."),
        Column("is_performance", pl.Boolean, "Whether it left in distress; null if unknown.", nullable=True),
        Column("ret", pl.Float64, "From the last close to what holders received, if a source says.", nullable=True),
        Column("evidence", pl.String, "What gave the date."),
        *AVAILABILITY,
    ),
    key=("security_id",),
    measures="date",
)


@builds(DELISTINGS, uses=[ENDINGS])
def delistings(inputs: Inputs) -> pl.LazyFrame:
    by_reason = pl.col("reason").replace_strict(_IS_PERFORMANCE, default=None, return_dtype=pl.Boolean)
    return inputs[ENDINGS].with_columns(*at_end_of(pl.col("known_on")), pl.col("is_performance").fill_null(by_reason))
