import polars as pl

from pitdb.clock.instants import INSTANT
from pitdb.contract.dataset import Dataset

WITHDRAWAL_RECORDS = Dataset(
    "withdrawal_records",
    columns={
        "number": pl.Int64,
        "action": pl.String,  # withdrawn, replaced or restored
        "reason": pl.String,
        "sha256": pl.String,
        "identity": pl.String,
        "name": pl.String,
        "symbol": pl.String,
        "basis": pl.String,
        "file_captured_at": INSTANT,
    },
    key=("number",),
    required=("action", "reason", "sha256", "identity", "file_captured_at"),
    fold=None,
)
