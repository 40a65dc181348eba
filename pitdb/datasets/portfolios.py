import polars as pl

from pitdb.clock.instants import INSTANT
from pitdb.contract.dataset import Dataset

FUND_POSITIONS = Dataset(
    "fund_positions",
    columns={
        "fund": pl.String,
        "date": pl.Date,
        "accepted_at": INSTANT,  # of the filing that disclosed it
        "symbol": pl.String,  # only where it is listed in the US
        "name": pl.String,
        "cusip": pl.String,
        "isin": pl.String,
        "shares": pl.Float64,
        "value": pl.Float64,
        "percent": pl.Float64,
    },
    key=("fund", "date", "name"),
    dated_by="date",
)

INDEX_MOVES = Dataset(
    "index_moves",
    columns={
        "index_name": pl.String,
        "symbol": pl.String,
        "date": pl.Date,
        "change": pl.String,  # added or removed
        "reason": pl.String,
    },
    key=("index_name", "symbol", "date", "change"),
)

DISCLOSED_TRADES = Dataset(
    "disclosed_trades",
    columns={
        "symbol": pl.String,
        "member": pl.String,
        "chamber": pl.String,
        "owner": pl.String,
        "asset_type": pl.String,
        "transaction_type": pl.String,
        "transaction_date": pl.Date,
        "disclosure_date": pl.Date,
        "amount_low": pl.Float64,
        "amount_high": pl.Float64,
        "url": pl.String,
    },
    key=("symbol", "member", "transaction_date"),
    dated_by="disclosure_date",
)
