import polars as pl

from pitdb.clock.availability import at_capture
from pitdb.clock.instants import day_of
from pitdb.contract.columns import SECURITY_ID, VERSION_COLUMNS, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.analysts import ESTIMATES
from pitdb.identity.placing import PLACING, place

_KEY = ("security_id", "period", "period_end", "item", "source")

ANALYST_ESTIMATES = Table(
    "public.analyst_estimates",
    "Each vendor's consensus, as it stood whenever it was fetched. Vendors keep no earlier vintages.",
    columns=(
        SECURITY_ID,
        Column("period", pl.String, "Q or FY."),
        Column("period_end", pl.Date, "As the vendor gives it, which may be the nearest month end."),
        Column("item", pl.String, "revenue, or eps: on the split basis of the day of `available_at`."),
        Column("mean", pl.Float64, "The mean estimate."),
        Column("low", pl.Float64, "The lowest.", nullable=True),
        Column("high", pl.Float64, "The highest.", nullable=True),
        Column("analysts", pl.Int64, "How many there are.", nullable=True),
        *VERSION_COLUMNS,
    ),
    key=(*_KEY, "available_at"),
)


@builds(ANALYST_ESTIMATES, loads=ESTIMATES, uses=PLACING)
def analyst_estimates(inputs: Inputs) -> Load:
    unbacked = (pl.col("mean") == 0) & (pl.col("analysts").fill_null(0) == 0)
    estimates = inputs.load(ESTIMATES).reject(unbacked, "a zero with no analyst behind it stands for no estimate")
    return (
        place(estimates, inputs, day_of(pl.col("captured_at")))
        .with_columns(at_capture())
        .revised(_KEY, ["mean", "low", "high", "analysts"])
    )
