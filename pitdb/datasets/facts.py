import polars as pl

from pitdb.contract.dataset import Dataset, Fold

FACTS = Dataset(
    "facts",
    columns={
        "cik": pl.Int64,
        "accession": pl.String,
        "taxonomy": pl.String,
        "concept": pl.String,
        "unit": pl.String,
        "period_start": pl.Date,
        "period_end": pl.Date,
        "has_rounded_dates": pl.Boolean,  # the data sets give the nearest month end
        "value": pl.Float64,
        "form": pl.String,
        "filing_date": pl.Date,
    },
    key=("cik", "accession", "concept", "unit", "period_end"),
    required=("taxonomy", "value"),
    dated_by="filing_date",
    looks_ahead=True,
    fold=Fold(keeps_last=False),
)
