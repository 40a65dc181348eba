import polars as pl

from pitdb.clock.instants import INSTANT
from pitdb.contract.dataset import Dataset, Fold

CLOCKS = ("header", "utc", "eastern", "data_set", "assumed_eastern", "unshifted", "shifted", "date_only")
"""How an acceptance time was read, the most trusted first."""

FILING_ENTRIES = Dataset(
    "filing_entries",
    columns={
        "cik": pl.Int64,
        "accession": pl.String,
        "form": pl.String,
        "filing_date": pl.Date,
        "report_date": pl.Date,
        "items": pl.String,
        "primary_document": pl.String,
        "accepted_at": INSTANT,
        "accepted_as_written": pl.String,
        "clock": pl.String,
        "released_at": INSTANT,  # a header's stamp on a filing that was private at first
    },
    key=("cik", "accession"),
    required=("form", "clock"),
    dated_by="filing_date",
    looks_ahead=True,  # An evening filing is listed at once, under the next business day.
    fold=Fold(keeps_last=False),
)
