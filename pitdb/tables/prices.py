import polars as pl

from pitdb.clock.availability import at_close
from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SECURITY_ID, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Rule, Table
from pitdb.datasets.prices import BARS
from pitdb.identity.placing import PLACING, place

PRICES = Table(
    "public.prices",
    "Daily bars as traded. Adjustment happens on read.",
    columns=(
        SECURITY_ID,
        Column("date", pl.Date, "The trading day."),
        Column("open", pl.Float64, "The first price.", nullable=True),
        Column("high", pl.Float64, "The highest price.", nullable=True),
        Column("low", pl.Float64, "The lowest price.", nullable=True),
        Column("close", pl.Float64, "The last price."),
        Column("volume", pl.Float64, "Shares traded.", nullable=True),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=("security_id", "date"),
    dated_by="date",
    measures="date",
    rules=(Rule("close_is_positive", "Every close is above zero.", pl.col("close") > 0),),
)


@builds(PRICES, loads=BARS, uses=PLACING, yearly=True)
def prices(inputs: Inputs) -> Load:
    bars = (
        inputs.load(BARS)
        .with_columns(at_close(pl.col("date")))
        .reject(pl.col("available_at").is_null(), "the exchange was closed that day")
        .reject(pl.col("captured_at") < pl.col("available_at"), "the bar was captured before the close")
        .reject(pl.col("close") <= 0, "the close is not positive")
    )
    return place(bars, inputs, "date").corrected(PRICES.key)
