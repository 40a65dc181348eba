import polars as pl

from pitdb.clock.instants import INSTANT
from pitdb.contract.dataset import Dataset

ESTIMATES = Dataset(
    "estimates",
    columns={
        "symbol": pl.String,
        "period": pl.String,  # Q or FY
        "period_end": pl.Date,
        "item": pl.String,
        "mean": pl.Float64,
        "low": pl.Float64,
        "high": pl.Float64,
        "analysts": pl.Int64,
    },
    key=("symbol", "period", "period_end", "item"),
    required=("mean",),
)

RATINGS = Dataset(
    "ratings",
    columns={
        "symbol": pl.String,
        "date": pl.Date,
        "published_at": INSTANT,
        "firm": pl.String,
        "analyst": pl.String,
        "action": pl.String,
        "old_grade": pl.String,
        "new_grade": pl.String,
        "price_target": pl.Float64,
    },
    key=("symbol", "date", "firm", "action"),
    dated_by="date",
)

SENTIMENT = Dataset(
    "sentiment",
    columns={"symbol": pl.String, "month": pl.Date, "measure": pl.String, "value": pl.Float64},
    key=("symbol", "month", "measure"),
    required=("value",),
    dated_by="month",
)
