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
    "Whose history a vendor filed under a symbol, from one capture day until the next row's.",
    columns=(
        Column("symbol", pl.String, "The symbol asked for."),
        Column("symbol_date", pl.Date, "The first capture day."),
        Column("first_date", pl.Date, "The first day that those files cover."),
        Column("last_date", pl.Date, "The last such day."),
        Column("security_id", pl.Int64, "Null where the evidence does not tell.", nullable=True),
    ),
    key=("symbol", "symbol_date"),
)

OWN_IDS = Table(
    "work.own_ids",
    "The security behind a source's own permanent id.",
    columns=(Column("symbol", pl.String, "Such as `crsp:14593`."), SECURITY_ID),
    key=("symbol",),
)

ENDINGS = Table(
    "work.endings",
    "The day on which a security left the exchanges, as the evidence gives it.",
    columns=(
        SECURITY_ID,
        Column("date", pl.Date, "The last day of trading there."),
        Column("reason", pl.String, "Why it left."),
        Column("is_performance", pl.Boolean, "Where the source says.", nullable=True),
        Column("ret", pl.Float64, "Where the source says.", nullable=True),
        Column("evidence", pl.String, "What gave the day."),
        Column("known_on", pl.Date, "The day by whose end it was public."),
    ),
    key=("security_id",),
)
