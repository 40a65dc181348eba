import polars as pl

from pitdb.clock.instants import INSTANT
from pitdb.contract.dataset import Dataset

OBSERVATIONS = Dataset(
    "observations",
    columns={
        "series_id": pl.String,
        "date": pl.Date,
        "value": pl.Float64,  # null where there is none, or it was withdrawn
        "vintage_date": pl.Date,  # the first day on which the file shows the value to be current
        "current_through": pl.Date,  # the last such day; null while open
        "release_time": pl.Time,  # in New York; only where the value came out on the vintage date
        "is_market_rate": pl.Boolean,  # a daily yield or spread
    },
    key=("series_id", "date"),
    dated_by="date",
    per_file={"file_ends_on": pl.max("date").over("series_id", "raw_sha256")},
)

ECONOMIC_EVENTS = Dataset(
    "economic_events",
    columns={
        "country": pl.String,
        "event": pl.String,
        "date": pl.Date,
        "scheduled_at": INSTANT,
        "actual": pl.Float64,
        "estimate": pl.Float64,
        "previous": pl.Float64,
        "unit": pl.String,
    },
    key=("event", "date"),
)

ECONOMIC_DESCRIPTIONS = Dataset(
    "economic_descriptions",
    columns=dict.fromkeys(("kind", "id", "title", "frequency", "units", "seasonal_adjustment"), pl.String),
    key=("kind", "id"),
    required=("title",),
)

FACTOR_VALUES = Dataset(
    "factor_values",
    columns={"factor": pl.String, "frequency": pl.String, "date": pl.Date, "value": pl.Float64},
    key=("factor", "frequency", "date"),
    required=("value",),
    dated_by="date",
    per_file={"file_ends_on": pl.max("date").over("factor", "frequency", "raw_sha256")},
)
