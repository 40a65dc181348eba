import polars as pl

from pitdb.contract.dataset import Dataset

CONTRACT_QUOTES = Dataset(
    "contract_quotes",
    columns={
        "symbol": pl.String,
        "date": pl.Date,
        "expiry": pl.Date,
        "strike": pl.Float64,
        "option_type": pl.String,  # call or put
        "bid": pl.Float64,
        "ask": pl.Float64,
        "last": pl.Float64,
        "volume": pl.Int64,
        "open_interest": pl.Int64,
        "open_interest_date": pl.Date,  # the close that it describes; null means `date`
        "underlying_close": pl.Float64,
    },
    key=("symbol", "date", "expiry", "strike", "option_type"),
    dated_by="date",
    fold=None,
)
