import polars as pl

from pitdb.contract.dataset import Dataset

INSIDER_LINES = Dataset(
    "insider_lines",
    columns={
        "cik": pl.Int64,
        "accession": pl.String,  # null for a bare form that came without one
        "line": pl.Int32,
        "form": pl.String,
        "filing_date": pl.Date,  # null for a bare form
        "original_filing_date": pl.Date,
        "owner_cik": pl.Int64,
        "owner_name": pl.String,
        "owner_count": pl.Int32,
        "is_director": pl.Boolean,
        "is_officer": pl.Boolean,
        "is_ten_percent_owner": pl.Boolean,
        "officer_title": pl.String,
        "is_planned": pl.Boolean,
        "security_title": pl.String,
        "is_derivative": pl.Boolean,
        "transaction_date": pl.Date,
        "transaction_code": pl.String,
        "is_acquisition": pl.Boolean,
        "shares": pl.Float64,
        "price": pl.Float64,
        "shares_after": pl.Float64,
        "is_direct": pl.Boolean,
    },
    key=("cik", "transaction_date", "line"),
    required=("form", "owner_cik", "transaction_code"),
    dated_by="transaction_date",
    fold=None,
)
"""The transactions of Forms 4 and 5, each once, however many owners sign."""

HOLDING_LINES = Dataset(
    "holding_lines",
    columns={
        "accession": pl.String,
        "line": pl.Int32,
        "filed_in": pl.Date,  # a day in the year of filing, which even a bare table's accession tells
        # The cover page, which a bare information table lacks.
        "manager_cik": pl.Int64,
        "form": pl.String,
        "filing_date": pl.Date,
        "period_end": pl.Date,
        "amendment_type": pl.String,
        "amendment_number": pl.Int32,
        # The line.
        "cusip": pl.String,
        "issuer_name": pl.String,
        "class_title": pl.String,
        "amount": pl.Float64,
        "amount_type": pl.String,  # SH or PRN
        "put_call": pl.String,
        "value_as_filed": pl.Float64,  # thousands or dollars
    },
    key=("accession", "line", "cusip"),
    required=("amount", "amount_type", "value_as_filed"),
    dated_by="filed_in",
    looks_ahead=True,  # An evening filing has the next business day's date.
    fold=None,
)
"""The lines of Form 13F's information tables. One CUSIP can take several."""
