"""The tables of the security master."""

import polars as pl

from pitdb.contract.columns import AVAILABILITY, CIK, SECURITY_ID, Column, hindsight_time
from pitdb.contract.table import Table

_SPAN = (
    Column("start_date", pl.Date, "The first day."),
    Column("end_date", pl.Date, "The last day; null while open.", nullable=True, known_at="end_known_at"),
    hindsight_time("end_known_at", "When the end became known."),
    *AVAILABILITY,
)

SECURITY = Table(
    "public.security",
    "One row for each security, dead or alive.",
    columns=(
        SECURITY_ID,
        Column("cik", pl.Int64, "The latest issuer.", nullable=True),
        Column("name", pl.String, "The latest name.", nullable=True),
        Column("kind", pl.String, "common, preferred, fund, warrant, unit, right or note."),
        Column("is_primary", pl.Boolean, "Whether it is its issuer's main common stock."),
        Column("first_trade_date", pl.Date, "The first day it is known to have traded.", nullable=True),
        Column("last_trade_date", pl.Date, "Null while it trades.", nullable=True, known_at="end_known_at"),
        hindsight_time("end_known_at", "When the end of trading became known."),
        *AVAILABILITY,
    ),
    key=("security_id",),
)

SYMBOL_HISTORY = Table(
    "public.symbol_history",
    "Which security held a symbol, and when.",
    columns=(
        SECURITY_ID,
        Column("symbol", pl.String, "Written like `BRK.B`."),
        Column("exchange", pl.String, "Where it was listed.", nullable=True),
        *_SPAN,
    ),
    key=("symbol", "start_date"),
)

ISSUER_HISTORY = Table(
    "public.issuer_history",
    "Which SEC filer stood behind a security, and when.",
    columns=(SECURITY_ID, CIK, *_SPAN),
    key=("security_id", "start_date"),
)

HISTORY_OWNERS = Table(
    "work.history_owners",
    "Whose history a vendor filed under a symbol on a capture day.",
    columns=(
        Column("symbol", pl.String, "The symbol asked for."),
        Column("symbol_date", pl.Date, "The capture day."),
        Column("first_date", pl.Date, "The first day of the history that belongs to the security."),
        Column("last_date", pl.Date, "The last such day."),
        SECURITY_ID,
    ),
    key=("symbol", "symbol_date", "first_date"),
)
