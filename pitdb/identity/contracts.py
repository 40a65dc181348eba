"""The tables of the security master."""

from dataclasses import replace

import polars as pl

from pitdb.contract.columns import AVAILABILITY, CIK, SECURITY_ID, Column, hindsight_time, optional
from pitdb.contract.table import Rule, Table

_SPAN = (
    Column("start_date", pl.Date, "The first day."),
    Column("end_date", pl.Date, "The last day; null while open.", nullable=True, known_at="end_known_at"),
    hindsight_time("end_known_at", "When the end became known."),
    *AVAILABILITY,
)
_KIND = Column("kind", pl.String, "common, preferred, fund, warrant, unit, right or note.")
_IS_PRIMARY = Column("is_primary", pl.Boolean, "Whether it is its issuer's main common stock.")
_ENDS_AFTER_IT_STARTS = Rule(
    "ends_after_it_starts", "No span ends before it starts.", pl.col("end_date") >= pl.col("start_date")
)


def _never_overlap(name: str, description: str, column: str) -> Rule:
    """Rows are checked in the order of their key."""
    follows = pl.col(column) == pl.col(column).shift()
    return Rule(name, description, ~follows | (pl.col("end_date").shift() < pl.col("start_date")).fill_null(False))


SECURITY = Table(
    "public.security",
    "One row for each security, dead or alive.",
    columns=(
        SECURITY_ID,
        Column("cik", pl.Int64, "The latest issuer, by then in a snapshot.", nullable=True, known_at="cik_known_at"),
        Column("name", pl.String, "The latest name, by then in a snapshot.", nullable=True, known_at="name_known_at"),
        replace(_KIND, known_at="kind_known_at"),
        replace(_IS_PRIMARY, known_at="is_primary_known_at"),
        Column("first_trade_date", pl.Date, "The first day with a price or a listing.", nullable=True),
        Column("last_trade_date", pl.Date, "Null while it trades.", nullable=True, known_at="end_known_at"),
        hindsight_time("cik_known_at", "When that issuer took over."),
        hindsight_time("name_known_at", "When that name was first seen."),
        hindsight_time("end_known_at", "When it was known to have left the exchanges, even if the day is not."),
        *AVAILABILITY,
        Column("is_adr", pl.Boolean, "Whether a list or a cover page names it as a depositary receipt."),
        hindsight_time("kind_known_at", "Since when it has been of that kind. A snapshot has the kind of its day."),
        hindsight_time("is_primary_known_at", "The same for `is_primary`."),
    ),
    key=("security_id",),
)

SYMBOL_HISTORY = Table(
    "public.symbol_history",
    "Which security held a symbol, and when.",
    columns=(
        SECURITY_ID,
        Column("symbol", pl.String, "Written like `BRK.B`."),
        Column("exchange", pl.String, "Where the symbol was first seen listed.", nullable=True),
        Column("evidence", pl.String, "The best evidence for the span."),
        Column("is_inferred", pl.Boolean, "Whether it reaches back before the symbol was first seen."),
        *_SPAN,
    ),
    key=("symbol", "start_date"),
    rules=(_ENDS_AFTER_IT_STARTS, _never_overlap("one_holder", "No symbol has two holders on a day.", "symbol")),
)

ISSUER_HISTORY = Table(
    "public.issuer_history",
    "Which SEC filer stood behind a security, and when.",
    columns=(SECURITY_ID, CIK, *_SPAN),
    key=("security_id", "start_date"),
    rules=(_ENDS_AFTER_IT_STARTS, _never_overlap("one_issuer", "No security has two issuers on a day.", "security_id")),
)

NAME_HISTORY = Table(
    "public.name_history",
    "What a security was called, and when.",
    columns=(SECURITY_ID, Column("name", pl.String, "As the best source of its time wrote it."), *_SPAN),
    key=("security_id", "start_date"),
    rules=(_ENDS_AFTER_IT_STARTS,),
    may_shrink=True,
)

KIND_HISTORY = Table(
    "public.kind_history",
    "What kind a security was, and whether it was its issuer's primary stock, and when.",
    columns=(SECURITY_ID, _KIND, _IS_PRIMARY, *_SPAN),
    key=("security_id", "start_date"),
    rules=(_ENDS_AFTER_IT_STARTS,),
    may_shrink=True,
)

IDENTITY_LINKS = Table(
    "meta.identity_links",
    "Why each security is what it is: every link, with its rule and evidence. It describes the archive, so a snapshot "
    "does not hide it.",
    columns=(
        SECURITY_ID,
        Column("symbol", pl.String, "The symbol in question."),
        Column("start_date", pl.Date, "The first day that the link is about."),
        Column("end_date", pl.Date, "The last such day.", nullable=True),
        Column(
            "link",
            pl.String,
            "What was joined to the security: a `sighting`, a later `holder` of the symbol, a `symbol`, a price "
            "`history`, or days by `inference`.",
        ),
        Column("rule", pl.String, "The rule that joined it."),
        Column("why", pl.String, "That rule in words."),
        optional("evidence", "A sighting's kind of source.", pl.String),
        optional("cik", "The CIK that it gave.", pl.Int64),
        optional("name", "The name that it gave.", pl.String),
        optional("mark", "The CUSIP, PERMNO or change of symbol that it gave.", pl.String),
        optional("other_symbol", "For a `symbol`: the one that it was joined to.", pl.String),
    ),
    key=(),
    may_shrink=True,
)

SYMBOLS_SEEN = Table(
    "work.symbols_seen",
    "The days of each span in `symbol_history` that rest on evidence, for a vendor that must be told a day.",
    columns=(
        SECURITY_ID,
        Column("symbol", pl.String, "Written like `BRK.B`."),
        _KIND,
        Column("first_seen", pl.Date, "The first day."),
        Column("last_seen", pl.Date, "The last day.", nullable=True),
        Column("has_ended", pl.Boolean, "Whether the span has."),
    ),
    key=("symbol", "first_seen"),
)

SECURITY_ALIASES = Table(
    "meta.security_aliases",
    "Ids that turned out to name a security that already had one.",
    columns=(Column("alias_id", pl.Int64, "The id that is no longer used."), SECURITY_ID),
    key=("alias_id",),
    may_shrink=True,
)

IDENTITY_CONFLICTS = Table(
    "meta.identity_conflicts",
    "What the evidence cannot settle. A correction can.",
    columns=(
        Column("symbol", pl.String, "The symbol in question."),
        Column("start_date", pl.Date, "The first day in question."),
        Column("end_date", pl.Date, "The last one.", nullable=True),
        Column("problem", pl.String, "What is in doubt, and what pitdb did."),
        Column("security_id", pl.Int64, "One candidate."),
        Column("other_id", pl.Int64, "The other."),
    ),
    key=("symbol", "start_date", "end_date", "problem", "security_id", "other_id"),
    may_shrink=True,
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
        optional(
            "earlier_until", "The last day of an earlier holder's rows, where the history begins with those.", pl.Date
        ),
        optional("earlier_id", "That holder.", pl.Int64),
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

MASTER_TABLES = (
    *(SECURITY, SYMBOL_HISTORY, ISSUER_HISTORY, NAME_HISTORY, KIND_HISTORY, SECURITY_ALIASES, IDENTITY_LINKS),
    *(SYMBOLS_SEEN, IDENTITY_CONFLICTS, HISTORY_OWNERS, OWN_IDS, ENDINGS),
)

VOIDS = Table(
    "work.voids",
    "The rows that corrections take out.",
    columns=(
        Column("table", pl.String, "The table that they were meant for."),
        Column("security_id", pl.Int64, "Whose rows.", nullable=True),
        Column("symbol", pl.String, "Where no security is known: the symbol that the rows carry.", nullable=True),
        Column("start_date", pl.Date, "The first day."),
        Column("end_date", pl.Date, "The last day."),
        Column("provider", pl.String, "Only this source's rows, if given.", nullable=True),
        Column("reason", pl.String, "What the ingest log says of them."),
    ),
    key=(),
)

CONFIRMATIONS = Table(
    "work.confirmations",
    "The days whose large move a correction confirms.",
    columns=(SECURITY_ID, Column("date", pl.Date, "The trading day.")),
    key=("security_id", "date"),
)
