import polars as pl

from pitdb.clock.instants import INSTANT
from pitdb.contract.dataset import Dataset

LINE_ITEMS = Dataset(
    "line_items",
    columns={
        "symbol": pl.String,
        "cik": pl.Int64,
        "company": pl.String,  # the vendor's own id, for `COMPANY_LINKS`
        "layout": pl.String,  # standardized, as_reported or restated
        "statement": pl.String,  # income, balance or cash_flow
        "period": pl.String,  # Q, YTD, FY or TTM
        "period_end": pl.Date,
        "item": pl.String,
        "value": pl.Float64,
        "currency": pl.String,
        "filing_date": pl.Date,  # this and the next are the vendor's word, and may be placeholders
        "accepted_at": INSTANT,
        "lagged_date": pl.Date,  # the period's end plus the user's `--lag`
        "is_restated": pl.Boolean,
    },
    key=("symbol", "period_end", "statement", "item"),
    required=("layout", "period", "value"),
    dated_by="period_end",
)

COMPANY_LINKS = Dataset(
    "company_links",
    columns={"company": pl.String, "own_id": pl.String, "start_date": pl.Date, "end_date": pl.Date},
    key=("company", "own_id", "start_date"),
    fold=None,
)
"""From a vendor's id for a company to a price source's id for its main stock. The end is null while open."""
