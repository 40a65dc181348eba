import polars as pl

from pitdb.contract.dataset import Dataset

CLASS_COUNTS = Dataset(
    "class_counts",
    columns={
        "cik": pl.Int64,
        "accession": pl.String,  # null where neither the URL nor the file's name has it
        "form": pl.String,
        "report_date": pl.Date,
        "date": pl.Date,
        "share_class": pl.String,
        "shares": pl.Float64,
        "symbol": pl.String,
        "conversion_rate": pl.Float64,
    },
    key=("cik", "date", "share_class"),
    required=("shares",),
    fold=None,
)

LISTED_COUNTS = Dataset(
    "listed_counts",
    columns={
        "symbol": pl.String,
        "date": pl.Date,  # a month's first bar, or one on which something changed
        "shares": pl.Float64,
        "sic": pl.Int32,
        "company": pl.String,  # the source's own id for the issuer, which its classes share
    },
    key=("symbol", "date"),
    dated_by="date",
)
