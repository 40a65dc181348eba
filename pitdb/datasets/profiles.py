"""What vendors know only as of today."""

import polars as pl

from pitdb.contract.dataset import Dataset

PROFILES = Dataset(
    "profiles",
    columns=dict.fromkeys(
        ("symbol", "name", "exchange", "country", "currency", "sector", "industry", "website", "description"), pl.String
    ),
    key=("symbol",),
)

METRICS = Dataset(
    "metrics",
    columns={"symbol": pl.String, "metric": pl.String, "date": pl.Date, "value": pl.Float64},
    key=("symbol", "metric"),
    required=("value",),
)
