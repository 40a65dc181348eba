import polars as pl

from pitdb.contract.dataset import Dataset

DOCUMENT_TEXTS = Dataset(
    "document_texts",
    columns={
        "cik": pl.Int64,
        "accession": pl.String,
        "sequence": pl.Int32,
        "form": pl.String,
        "filing_date": pl.Date,
        "reports_results": pl.Boolean,
        "document_type": pl.String,
        "file_name": pl.String,
        "text": pl.String,
    },
    key=("cik", "accession", "sequence"),
    required=("form", "text"),
    dated_by="filing_date",
    looks_ahead=True,  # An evening filing has the next business day's date.
    fold=None,
)
