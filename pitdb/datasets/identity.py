import polars as pl

from pitdb.contract.dataset import Dataset, Fold

KINDS = ("common", "preferred", "fund", "warrant", "unit", "right", "note")

SYMBOL_EVIDENCE = Dataset(
    "symbol_evidence",
    columns={
        # One of `identity.thresholds.EVIDENCE_RANKS`. short_interest and fails_to_deliver carry no punctuation.
        "evidence": pl.String,
        "symbol": pl.String,
        "date": pl.Date,  # the day that it speaks of; for a change, the new symbol's first day
        "cik": pl.Int64,
        "name": pl.String,
        "exchange": pl.String,
        "kind": pl.String,  # one of `KINDS`, where the source says
        "cusip": pl.String,
        "position": pl.Int64,  # the symbol's place in the source's list, where the first is the main one
        "old_symbol": pl.String,
        "listed_on": pl.Date,
        "delisted_on": pl.Date,
        # For `own_id` evidence: the source's permanent id (`pitdb.symbols.own_id`) traded under the symbol from
        # `date` to `last_date`. Where the source gives no ticker, the id is also the symbol.
        "own_id": pl.String,
        "last_date": pl.Date,
    },
    key=("evidence", "symbol", "date"),
    dated_by="date",
    looks_ahead=True,
    fold=Fold(subject="date", keeps_last=False),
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

DELISTING_RETURNS = Dataset(
    "delisting_returns",
    columns={
        "own_id": pl.String,
        "date": pl.Date,  # the last day of trading
        "reason": pl.String,  # acquisition, exchange_offer, liquidation, bankruptcy, dropped or unknown
        "is_performance": pl.Boolean,
        "ret": pl.Float64,  # from the last close to what holders received
    },
    key=("own_id", "date"),
)
"""Delistings from a source that has permanent ids. It must also yield `own_id` evidence for them."""

CORRECTIONS = Dataset(
    "corrections",
    columns={
        "line": pl.Int64,
        "action": pl.String,  # split, confirm, link, merge, kind or void
        "symbol": pl.String,
        "date": pl.Date,
        "end_date": pl.Date,
        "value": pl.Float64,
        "cik": pl.Int64,
        "security_id": pl.Int64,
        "other_id": pl.Int64,
        "table": pl.String,
        "provider": pl.String,
        "kind": pl.String,
        "undo": pl.Boolean,
        "reason": pl.String,
    },
    key=("line", "action"),
    required=("reason",),
    fold=None,
)
