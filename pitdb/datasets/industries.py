import polars as pl

from pitdb.contract.dataset import Dataset

FILING_INDUSTRIES = Dataset(
    "filing_industries",
    columns={"cik": pl.Int64, "accession": pl.String, "filing_date": pl.Date, "sic": pl.Int32},
    key=("cik", "accession"),
    required=("filing_date", "sic"),
    looks_ahead=True,  # An evening filing has the next business day's date.
)
"""The SIC code that a filer had when it made a filing. Never today's code, which submissions files carry."""
