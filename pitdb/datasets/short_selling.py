import polars as pl

from pitdb.contract.dataset import Dataset

SHORT_POSITIONS = Dataset(
    "short_positions",
    columns={
        "symbol": pl.String,  # without punctuation: BRKB
        "settlement_date": pl.Date,
        "cycle_date": pl.Date,  # the file's settlement date, which is the next one for a revision
        "shares_short": pl.Int64,
        "average_daily_volume": pl.Int64,
        "had_split": pl.Boolean,
    },
    key=("symbol", "settlement_date"),
    required=("cycle_date", "shares_short"),
    dated_by="settlement_date",
    fold=None,
)

_VOLUME_COLUMNS = {
    "symbol": pl.String,
    "date": pl.Date,
    "facility": pl.String,
    "short_volume": pl.Float64,
    "short_exempt_volume": pl.Float64,
    "total_volume": pl.Float64,
}

SHORT_SALES = Dataset(
    "short_sales",
    columns=_VOLUME_COLUMNS,
    key=("symbol", "date"),
    required=("short_volume", "total_volume"),
    dated_by="date",
    fold=None,
)
"""All of a day's off-exchange volume: CNMS for listed stocks, FORF for the others."""

FACILITY_SHORT_SALES = Dataset(
    "facility_short_sales",
    columns=_VOLUME_COLUMNS,
    key=("symbol", "date", "facility"),
    required=SHORT_SALES.required,
    dated_by="date",
    fold=None,
)
"""One reporting facility's part of that volume."""
