"""Each Form 13F on its own: its lines dated, added up by position, and in dollars."""

from datetime import date

import polars as pl

from pitdb.clock.availability import at_latest_input, available, either
from pitdb.clock.instants import day_of
from pitdb.contract.columns import ACCESSION, AVAILABILITY, PROVENANCE, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.ownership import HOLDING_LINES
from pitdb.tables.filings import FILINGS, with_filing_availability
from pitdb.tables.from_filings import one_copy_of_each_filing

_FILED_IN_DOLLARS_FROM = date(2023, 1, 3)
_POSITION = ("accession", "cusip", "kind")

POSITION_COLUMNS = (
    Column("manager_cik", pl.Int64, "The manager who filed."),
    Column("period_end", pl.Date, "The quarter's last day."),
    Column("cusip", pl.String, "For an option, that of the underlying security."),
    Column("kind", pl.String, "shares, principal, put or call."),
    Column("issuer_name", pl.String, "In the manager's words.", nullable=True),
    Column("class_title", pl.String, "In the manager's words.", nullable=True),
    Column("amount", pl.Float64, "Shares, a bond's principal, or what an option covers."),
    Column("value", pl.Float64, "In dollars. For an option, the value of what it covers."),
    ACCESSION,
)

HOLDING_REPORTS = Table(
    "work.holding_reports",
    "The positions of each Form 13F, before amendments are applied.",
    columns=(
        *POSITION_COLUMNS,
        Column("amendment_number", pl.Int32, "0 for an original."),
        Column("adds", pl.Boolean, "Whether the filing adds to the standing report. Any other replaces it."),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=_POSITION,
    dated_by="period_end",
    measures="period_end",
)


@builds(HOLDING_REPORTS, loads=HOLDING_LINES, uses=[FILINGS], yearly=True, refiles=True)
def holding_reports(inputs: Inputs) -> Load:
    reports = inputs[FILINGS].filter(pl.col("form").str.starts_with("13F-HR")).collect().lazy()
    amends, amendment_type = pl.col("form").str.ends_with("/A"), pl.col("amendment_type").str.to_uppercase()
    dollars = pl.when(pl.col("filing_date") < _FILED_IN_DOLLARS_FROM).then(1000).otherwise(1)
    return (
        one_copy_of_each_filing(inputs.load(HOLDING_LINES))
        .then(_with_cover, reports)
        .reject(
            pl.any_horizontal(pl.col("manager_cik", "period_end", "form", "filing_date").is_null()),
            "the table's manager and period are not known until `filings` has its filing",
        )
        .reject(
            amends & ~amendment_type.is_in(["RESTATEMENT", "NEW HOLDINGS"]).fill_null(False),
            "the amendment does not say whether it restates or adds",
        )
        .then(with_filing_availability, reports)
        .reject(pl.col("period_end") > day_of(pl.col("available_at")), "the period ends after the filing")
        .reject(pl.col("cusip").str.contains("^0+$") & (pl.col("amount") != 0), "the holding has no CUSIP")
        .with_columns(
            pl.col("cusip").str.to_uppercase().str.zfill(9),
            kind=_kind(),
            adds=amends & (amendment_type == "NEW HOLDINGS"),
            amendment_number=pl.when(amends).then(pl.col("amendment_number").fill_null(1).clip(1)).otherwise(0),
        )
        .then(_amendments_after_originals)
        .reject(pl.col("kind").is_null(), "the line is neither shares, principal nor an option")
        .then(_with_position_totals)
        .merge(pl.col("line") != pl.col("first_line"))
        .with_columns(amount="total_amount", value=pl.col("total_value") * dollars)
    )


def _with_cover(lines: pl.DataFrame, reports: pl.LazyFrame) -> pl.DataFrame:
    """What a bare information table lacks comes from the list of filings."""
    covers = reports.sort("cik").unique("accession", keep="first")
    known = covers.select("accession", "form", "filing_date", manager_cik="cik", period_end="report_date").collect()
    joined = lines.join(known, on="accession", how="left", maintain_order="left", suffix="_listed")
    return joined.with_columns(pl.coalesce(name, f"{name}_listed") for name in known.columns[1:])


def _amendments_after_originals(lines: pl.DataFrame) -> pl.DataFrame:
    """Where only the original's date is known, an amendment timed on that day waits for it."""
    day = ("manager_cik", "period_end", "filing_date")
    filings = lines.group_by("accession").agg(pl.first(*day, "amendment_number", "available_at", "available_rule"))
    own = available(pl.col("available_at"), pl.col("available_rule"))
    latest = at_latest_input(own.at.cum_max().over(day))
    ordered = filings.sort("amendment_number", "available_at").select(
        "accession", *either(latest.at > own.at, latest, own)
    )
    return lines.drop("available_at", "available_rule").join(ordered, on="accession", maintain_order="left")


def _with_position_totals(lines: pl.DataFrame) -> pl.DataFrame:
    """A manager gives a position a line for each combination of advisers and voting rights."""
    totals = lines.group_by(_POSITION).agg(
        first_line=pl.min("line"), total_amount=pl.sum("amount"), total_value=pl.sum("value_as_filed")
    )
    return lines.join(totals, on=_POSITION, maintain_order="left")


def _kind() -> pl.Expr:
    option = pl.col("put_call").str.to_lowercase()
    held = pl.col("amount_type").str.to_uppercase().replace_strict({"SH": "shares", "PRN": "principal"}, default=None)
    return pl.when(option.is_in(["put", "call"])).then(option).when(option.is_null()).then(held)
