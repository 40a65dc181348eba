import math
from dataclasses import replace
from datetime import date

import polars as pl

from pitdb.clock.availability import as_dated, at_capture, either
from pitdb.clock.instants import day_of
from pitdb.contract.columns import VERSION_COLUMNS, Column
from pitdb.contract.load import Load
from pitdb.contract.statuses import first_that_holds
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.datasets.ownership import INSIDER_LINES
from pitdb.datasets.split_ratios import log_size
from pitdb.identity.contracts import ISSUER_HISTORY
from pitdb.identity.placing import ISSUERS
from pitdb.tables.filings import FILING_TIMES, FILINGS, with_filing_availability
from pitdb.tables.prices import PRICES
from pitdb.tables.shared.from_filings import one_copy_of_each_filing

_EARLIEST_TRADE = date(1980, 1, 1)
_TERMS = ("transaction_date", "transaction_code", "shares", "price")
_CHAINED_TRADE = ("cik", "form", "is_derivative", "shares_after", *_TERMS)
_BLOCK_DOLLARS = 1_000_000
_DEAREST_SHARE = 1_000_000
_IMPOSSIBLE_LOG_SIZE = math.log(5)
_OTHER_SECURITIES = r"(?i)\b(preferred|preference|pfd|pref|notes?|debentures?|bonds?|warrants?|options?|rights?)\b"

# "Common Stock (with attached rights)" is common stock, and "Warrants for Common Stock" are not.
_BEFORE_COMMON = pl.col("security_title").str.replace(r"(?i)\b(common|ordinary)\b.*", "")
IS_COMMON_STOCK = ~pl.col("is_derivative") & ~_BEFORE_COMMON.str.contains(_OTHER_SECURITIES).fill_null(False)
IS_IN_THE_MARKET = pl.col("transaction_code").is_in(["P", "S"]) & IS_COMMON_STOCK

INSIDER_TRADES = Table(
    "public.insider_trades",
    "The transactions on Forms 4 and 5, each booked once to the issuer, however many owners sign or file it.",
    columns=(
        Column("cik", pl.Int64, "The issuer."),
        Column("transaction_date", pl.Date, "The day of the transaction."),
        Column("transaction_code", pl.String, "The form's code: `P` and `S` are purchases and sales in the market."),
        Column("is_acquisition", pl.Boolean, "False for a disposal.", nullable=True),
        Column("shares", pl.Float64, "As filed, on that day's split basis.", nullable=True),
        Column("price", pl.Float64, "Per share; null where the form gives only a footnote.", nullable=True),
        Column("price_status", pl.String, "`plausible`, `impossible` beside that day's close, or `unchecked`."),
        Column("shares_after", pl.Float64, "Held afterwards, in the same form of ownership.", nullable=True),
        Column("security_title", pl.String, "What was traded, in the filer's words.", nullable=True),
        Column("is_derivative", pl.Boolean, "Whether it is an option, a stock unit or the like."),
        Column("is_direct", pl.Boolean, "False if held through a trust, a fund or a relative.", nullable=True),
        Column("is_planned", pl.Boolean, "The form's Rule 10b5-1 box, which dates from April 2023.", nullable=True),
        Column("owner_cik", pl.Int64, "The reporting owner; of several, the lowest CIK."),
        Column("owner_name", pl.String, "That owner's name.", nullable=True),
        Column("owner_count", pl.Int32, "How many owners signed."),
        Column("is_director", pl.Boolean, "Whether any of them is a director."),
        Column("is_officer", pl.Boolean, "Whether any of them is an officer."),
        Column("is_ten_percent_owner", pl.Boolean, "Whether any of them owns a tenth of a class."),
        Column("officer_title", pl.String, "In the filer's words.", nullable=True),
        Column("form", pl.String, "`4`, `5`, `4/A` or `5/A`."),
        Column("accession", pl.String, "The filing; null for a bare form that came without it.", nullable=True),
        Column("line", pl.Int32, "The transaction's place on the form."),
        Column("filing_date", pl.Date, "The filing's official date, where it is known.", nullable=True),
        *VERSION_COLUMNS,
    ),
    key=("cik", "transaction_date", "accession", "line", "raw_sha256", "available_at"),
    dated_by="transaction_date",
    measures="transaction_date",
)


@builds(
    INSIDER_TRADES,
    loads=INSIDER_LINES,
    uses=[
        replace(FILING_TIMES, ahead=1),
        replace(ISSUERS, during=("start_date", "end_date")),
        Use(PRICES, columns=(*PRICES.key, "close", "available_at")),
    ],
    yearly=True,
    by="cik",
)
def insider_trades(inputs: Inputs) -> Load:
    lines = one_copy_of_each_filing(inputs.load(INSIDER_LINES)).then(_dated, inputs[FILINGS])
    day, is_bare = pl.col("transaction_date"), pl.col("accession").is_null()
    same_trade = ("cik", "owner_cik", "form", "line", "shares_after", *_TERMS)
    return (
        lines.reject(day > day_of(pl.col("available_at")), "the transaction is dated after its filing")
        .reject(day < _EARLIEST_TRADE, "the transaction's year is mistyped")
        .reject((pl.col("shares") < 0) | (pl.col("price") < 0), "the shares or the price are negative")
        .merge(is_bare & (~is_bare).any().over(same_trade), same_trade, ())
        .merge(is_bare & (pl.struct("available_at", "raw_sha256").rank("min").over(same_trade) > 1), same_trade, ())
        .merge(_repeats_a_relatives_form(), _CHAINED_TRADE, ())
        .then(_supersede_amended)
        .then(_with_price_status, inputs)
    )


def _repeats_a_relatives_form() -> pl.Expr:
    """Whether another owner filed the line first: a fund, its general partner and its manager each report one trade.

    Unrelated insiders can be granted or sold the same few shares, but rarely trade a block and are left with the same.
    """
    is_shared = (
        pl.col("is_ten_percent_owner") | ~pl.col("is_direct") | (pl.col("shares") * pl.col("price") >= _BLOCK_DOLLARS)
    )
    first_owner = pl.col("owner_cik").sort_by("available_at", "owner_cik").first().over(_CHAINED_TRADE)
    return (
        is_shared
        & (pl.col("transaction_code") != "A")
        & pl.col("shares_after").is_not_null()
        & (pl.col("owner_cik") != first_owner)
    )


def _with_price_status(lines: pl.DataFrame, inputs: Inputs) -> pl.DataFrame:
    """Adds `price_status` to purchases and sales, and changes no price. Filers type the total into that box."""
    price = pl.when(pl.col("transaction_code").is_in(["P", "S"]), ~pl.col("is_derivative"), pl.col("price") > 0).then(
        "price"
    )
    numbered = lines.with_row_index("_line").with_columns(_price=price)
    misfits = (
        numbered.lazy()
        .select("_line", "cik", "_price", date="transaction_date", filed_at="available_at")
        .drop_nulls("_price")
        .join(inputs[ISSUER_HISTORY], on="cik")
        .join(inputs[PRICES], on=PRICES.key)
        .filter(pl.col("available_at") <= pl.col("filed_at"), pl.col("start_date") <= pl.col("date"))
        .group_by("_line")
        .agg(_misfit=log_size(pl.col("_price") / pl.col("close")).min())
    )
    statuses = {
        # Preferred stock and bonds can cost a hundred times the common.
        "impossible": (pl.col("_price") > _DEAREST_SHARE)
        | (IS_COMMON_STOCK & (pl.col("_misfit") > _IMPOSSIBLE_LOG_SIZE)),
        "plausible": pl.col("_misfit") <= _IMPOSSIBLE_LOG_SIZE,
    }
    joined = numbered.join(misfits.collect(), on="_line", how="left", maintain_order="left")
    return joined.with_columns(price_status=first_that_holds(statuses, otherwise="unchecked"))


def _dated(lines: pl.DataFrame, filings: pl.LazyFrame) -> pl.DataFrame:
    """A bare form has no date of its own. Unless `filings` knows it, only its capture proves that it was public."""
    known = filings.collect()
    days = known.group_by("accession").agg(_filed=pl.min("filing_date"))
    lines = lines.join(days, on="accession", how="left", maintain_order="left")
    dated = with_filing_availability(lines.with_columns(pl.coalesce("filing_date", "_filed")), known.lazy())
    filed = as_dated()
    return dated.with_columns(either(filed.at.is_null(), at_capture(), filed))


def _supersede_amended(lines: pl.DataFrame) -> pl.DataFrame:
    """An amendment gives only its original's date, and need not repeat the lines that stand.

    Each of its lines replaces the one earlier line that it is most like, if they differ in no more than one term.
    """
    numbered = lines.with_row_index("_row").with_columns(
        _first_filed=pl.coalesce("original_filing_date", "filing_date")
    )
    report = ["cik", "owner_cik", "is_derivative", "_first_filed"]
    sides = numbered.select(*report, *_TERMS, "_row", "line", "available_at", "accession", "original_filing_date")
    likeness = pl.sum_horizontal(pl.col(term).eq_missing(pl.col(f"{term}_new")) for term in _TERMS)
    replaced = (
        sides.join(sides.drop_nulls("original_filing_date"), on=report, suffix="_new")
        .filter(pl.col("available_at") < pl.col("available_at_new"), likeness >= len(_TERMS) - 1)
        .sort(
            -likeness.cast(pl.Int8),
            -pl.col("available_at").dt.epoch(),
            (pl.col("line") - pl.col("line_new")).abs(),
            "accession",
            "line",
        )
        .unique("_row_new", keep="first")
        .group_by("_row")
        .agg(superseded_at=pl.min("available_at_new"))
    )
    return numbered.join(replaced, on="_row", how="left", maintain_order="left")
