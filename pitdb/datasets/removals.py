import polars as pl

from pitdb.contract.dataset import Dataset

REMOVALS = Dataset(
    "removals",
    columns={
        "cik": pl.Int64,
        "accession": pl.String,
        "filing_date": pl.Date,
        "security_class": pl.String,  # in the filer's words, and often not the common stock
        "exchange": pl.String,
        "rule": pl.String,  # 17 CFR 240.12d2-2: (a)(3) exchanged in a merger, (b) struck off, (c) withdrawn
    },
    key=("cik", "accession"),
    required=("filing_date", "security_class"),
)
"""Form 25: a class of securities leaves an exchange. Trading may have stopped days before."""
