import polars as pl

from pitdb.clock.instants import INSTANT
from pitdb.contract.dataset import Dataset

ARTICLES = Dataset(
    "articles",
    columns={
        "symbol": pl.String,
        "published_at": INSTANT,
        "url": pl.String,
        "publisher": pl.String,
        "title": pl.String,
        "summary": pl.String,
    },
    key=("symbol", "published_at", "url"),
    required=("title",),
    dated_by="published_at",
    looks_ahead=True,  # A time without a zone is read as New York's, which may put it hours late.
)

CALLS = Dataset(
    "calls",
    columns={
        "symbol": pl.String,
        "fiscal_year": pl.Int32,
        "fiscal_quarter": pl.Int32,
        "date": pl.Date,
        "text": pl.String,
    },
    key=("symbol", "fiscal_year", "fiscal_quarter"),
    required=("text",),
)
