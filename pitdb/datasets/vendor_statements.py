import polars as pl

from pitdb.clock.instants import INSTANT
from pitdb.contract.dataset import Dataset

LINE_ITEMS = Dataset(
    "line_items",
    columns={
        "symbol": pl.String,
        "cik": pl.Int64,
        "layout": pl.String,  # standardized or as_reported
        "statement": pl.String,  # income, balance or cash_flow
        "period": pl.String,  # Q, YTD or FY
        "period_end": pl.Date,
        "item": pl.String,
        "value": pl.Float64,
        "currency": pl.String,
        "filing_date": pl.Date,  # this and the next are the vendor's word, and may be placeholders
        "accepted_at": INSTANT,
    },
    key=("symbol", "period_end", "statement", "item"),
    required=("layout", "period", "value"),
    dated_by="period_end",
)
