import polars as pl

from pitdb.contract.dataset import Dataset

SYMBOL_EVIDENCE = Dataset(
    "symbol_evidence",
    columns={
        # ticker_file, stale_ticker_file, submissions, directory, ownership_form, fails_to_deliver,
        # vendor_listing, vendor_delisting, symbol_change
        "evidence": pl.String,
        "symbol": pl.String,
        "date": pl.Date,  # the day that it speaks of; for a change, the new symbol's first day
        "cik": pl.Int64,
        "name": pl.String,
        "exchange": pl.String,
        "kind": pl.String,  # where the source says: common, preferred, fund, warrant, unit, right, note
        "cusip": pl.String,
        "position": pl.Int64,  # the symbol's place in the source's list, where the first is the main one
        "old_symbol": pl.String,
        "listed_on": pl.Date,
        "delisted_on": pl.Date,
    },
    key=("evidence", "symbol", "date"),
)

ISSUERS = Dataset(
    "issuers",
    columns={
        "cik": pl.Int64,
        "name": pl.String,
        "start_date": pl.Date,
        "end_date": pl.Date,  # null for the name at capture
        "first_filing_date": pl.Date,  # of the CIK, counting its overflow pages
    },
    key=("cik", "name"),
)
