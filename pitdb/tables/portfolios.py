"""What funds hold, what enters and leaves an index, and what members of Congress trade."""

from collections.abc import Sequence

import polars as pl

from pitdb.clock.availability import at_capture, at_end_of, available, by_capture_at_latest, either
from pitdb.clock.instants import day_of
from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SECURITY_ID, VERSION_COLUMNS, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.portfolios import DISCLOSED_TRADES, FUND_POSITIONS, INDEX_MOVES
from pitdb.identity.placing import PLACING, place, with_security_id
from pitdb.tables.cusip_links import CUSIP_LINKS, with_linked_security

_LOT = Column("lot", pl.UInt32, "Numbers the lines of one report that are otherwise alike, from 1.")
_POSITION = ("fund", "date", "name", "cusip", "isin", "source")
_TRADE = (
    "security_id",
    "transaction_date",
    "disclosure_date",
    "member",
    "chamber",
    "owner",
    "asset_type",
    "transaction_type",
    "amount_low",
)

FUND_HOLDINGS = Table(
    "public.fund_holdings",
    "Funds' portfolios. The rows of one fund, date and source make up one portfolio.",
    columns=(
        Column("fund", pl.String, "The fund's symbol when it was fetched."),
        Column("date", pl.Date, "The portfolio's date, or the day on which the vendor last updated it."),
        Column("security_id", pl.Int64, "What is held; null for cash, bonds and stocks not known here.", nullable=True),
        Column("name", pl.String, "The fund's name for it."),
        Column("cusip", pl.String, "Its CUSIP.", nullable=True),
        Column("isin", pl.String, "Its ISIN.", nullable=True),
        _LOT,
        Column("shares", pl.Float64, "Shares held.", nullable=True),
        Column("value", pl.Float64, "In dollars.", nullable=True),
        Column("weight", pl.Float64, "Its fraction of the fund.", nullable=True),
        *VERSION_COLUMNS,
    ),
    key=(*_POSITION, "lot", "available_at"),
    measures="date",
)

INDEX_CHANGES = Table(
    "public.index_changes",
    "Additions to an index and removals from it. No source gives the announcement, so each is public on its day.",
    columns=(
        Column("index_name", pl.String, "Such as `S&P 500`."),
        SECURITY_ID,
        Column("date", pl.Date, "The day on which it took effect."),
        Column("change", pl.String, "added or removed."),
        Column("reason", pl.String, "In the vendor's words.", nullable=True),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=("index_name", "security_id", "date", "change"),
)

CONGRESS_TRADES = Table(
    "public.congress_trades",
    "Trades of members of Congress, public when they were disclosed, which can be years later.",
    columns=(
        SECURITY_ID,
        Column("transaction_date", pl.Date, "The day of the trade."),
        Column("disclosure_date", pl.Date, "The day of the report."),
        Column("member", pl.String, "The member's name."),
        Column("chamber", pl.String, "senate or house.", nullable=True),
        Column("owner", pl.String, "Such as Self, Spouse or Joint.", nullable=True),
        Column("asset_type", pl.String, "Such as Stock or Stock Option.", nullable=True),
        Column("transaction_type", pl.String, "Such as Purchase or Sale (Partial).", nullable=True),
        Column("amount_low", pl.Float64, "The bottom of the range reported, in dollars.", nullable=True),
        Column("amount_high", pl.Float64, "The top of that range.", nullable=True),
        _LOT,
        Column("url", pl.String, "The report.", nullable=True),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=(*_TRADE, "lot"),
    measures="disclosure_date",
)


@builds(FUND_HOLDINGS, loads=FUND_POSITIONS, uses=[*PLACING, CUSIP_LINKS])
def fund_holdings(inputs: Inputs) -> Load:
    accepted_at = pl.col("accepted_at")
    is_filed = day_of(accepted_at) > pl.col("date")
    return (
        inputs.load(FUND_POSITIONS)
        .then(_placed, inputs)
        .with_columns(either(is_filed, available(accepted_at, "vendor_stamp"), at_capture()))
        .with_columns(lot=_lot(_POSITION), weight=pl.col("percent") / 100)
        .revised((*_POSITION, "lot"), ["shares", "value", "weight"])
    )


def _placed(positions: pl.DataFrame, inputs: Inputs) -> pl.DataFrame:
    """By CUSIP, else by the one inside an ISIN, and only then by the vendor's symbol, which may be another market's."""
    cusip = pl.coalesce(pl.col("cusip").str.extract(r"^(\w{9})$"), pl.col("isin").str.extract(r"^(?:US|CA)(\w{9})\d$"))
    by_cusip = with_linked_security(positions.select("date", cusip=cusip), inputs, "date")["security_id"]
    return with_security_id(positions, inputs, "date").with_columns(security_id=pl.coalesce(by_cusip, "security_id"))


@builds(INDEX_CHANGES, loads=INDEX_MOVES, uses=PLACING)
def index_changes(inputs: Inputs) -> Load:
    """A stock that is bought out has stopped trading by the day of its removal, so it is looked up a week earlier.

    Vendors write some changes under the symbol of the day and others under today's, so the two must not disagree.
    """
    day = pl.col("date")
    moves = inputs.load(INDEX_MOVES).then(with_security_id, inputs, day_of(pl.col("captured_at")))
    moves = moves.with_columns(_today=pl.col("security_id"))
    return (
        place(moves, inputs, pl.when(pl.col("change") == "removed").then(day.dt.offset_by("-1w")).otherwise(day))
        .reject(
            (pl.col("change") == "added") & (pl.col("_today") != pl.col("security_id")),
            "the symbol has changed hands since, so it may mean either holder",
        )
        .with_columns(by_capture_at_latest(at_end_of(day)))
        .keep_first(INDEX_CHANGES.key, "captured_at")
    )


@builds(CONGRESS_TRADES, loads=DISCLOSED_TRADES, uses=PLACING)
def congress_trades(inputs: Inputs) -> Load:
    disclosed = pl.col("disclosure_date")
    trades = inputs.load(DISCLOSED_TRADES).reject(
        disclosed < pl.col("transaction_date"), "it is disclosed before the trade"
    )
    return (
        place(trades, inputs, "transaction_date")
        .with_columns(by_capture_at_latest(at_end_of(disclosed)), lot=_lot(_TRADE))
        .keep_first(CONGRESS_TRADES.key, "captured_at")
    )


def _lot(alike: Sequence[str]) -> pl.Expr:
    return pl.int_range(1, pl.len() + 1, dtype=pl.UInt32).over(*alike, "raw_sha256", "captured_at")
