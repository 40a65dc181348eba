"""Each Form 13F on its own: its lines dated, added up by position, and in dollars."""

from dataclasses import replace
from datetime import date

import polars as pl

from pitdb.clock.availability import as_dated, at_latest_input, either
from pitdb.clock.instants import INSTANT, day_of
from pitdb.contract.columns import ACCESSION, AVAILABILITY, PROVENANCE, RAW_SHA256, Column
from pitdb.contract.dataset import ORIGIN
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.datasets.ownership import HOLDING_LINES
from pitdb.tables.filings import FILINGS, with_filing_availability
from pitdb.tables.shared.from_filings import one_copy_of_each_filing

_FILED_IN_DOLLARS_FROM = date(2023, 1, 3)
_IS_13F = pl.col("form").str.starts_with("13F-HR")
_POSITION = ("accession", "cusip", "kind")
_COPY = ("accession", "raw_sha256")
_COVER = ("manager_cik", "period_end", "form", "filing_date")
_LINE_COLUMNS = (*HOLDING_LINES.key, "issuer_name", "class_title", "amount", "value_as_filed", *ORIGIN)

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

_AMENDMENT = (
    Column("amendment_number", pl.Int32, "0 for an original."),
    Column("adds", pl.Boolean, "Whether the filing adds to the standing report. Any other replaces it."),
)

HOLDING_REPORTS = Table(
    "work.holding_reports",
    "The positions of each Form 13F, before amendments are applied.",
    columns=(
        *POSITION_COLUMNS,
        *_AMENDMENT,
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=_POSITION,
    dated_by="period_end",
    measures="period_end",
)


HOLDING_COVERS = Table(
    "work.holding_covers",
    "What holds for all the lines of one copy of a Form 13F.",
    columns=(
        *(ACCESSION, RAW_SHA256, Column("filed_in", pl.Date, "A day in the year of filing.")),
        *(replace(column, nullable=True) for column in POSITION_COLUMNS[:2]),
        *(replace(column, nullable=True) for column in _AMENDMENT),
        Column("dollars_per_unit", pl.Int32, "Values were filed in thousands until 2023."),
        Column("public_at", INSTANT, "The `available_at` of its lines.", nullable=True),
        Column("public_rule", pl.String, "Their `available_rule`.", nullable=True),
        Column("problem", pl.String, "Why its lines are rejected.", nullable=True),
    ),
    key=_COPY,
    dated_by="filed_in",
)


@builds(HOLDING_REPORTS, loads=HOLDING_LINES, uses=[HOLDING_COVERS], by="accession")
def holding_reports(inputs: Inputs) -> Load:
    dated = inputs[HOLDING_COVERS].rename({"public_at": "available_at", "public_rule": "available_rule"})
    covers = dated.sort("filed_in").unique(_COPY, keep="first").collect()  # Lines dated in two years give two.
    lines = inputs[HOLDING_LINES].select(*_LINE_COLUMNS, kind=_kind()).collect()
    cusip = pl.col("cusip")
    return (
        one_copy_of_each_filing(Load(lines, HOLDING_LINES.key, ("cusip", "amount", "value_as_filed")))
        .then(_joined, covers.select(*_COPY, "problem"), _COPY)
        .reject(pl.col("problem").is_not_null(), pl.col("problem"))
        .reject(pl.col("kind").is_null(), "the line is neither shares, principal nor an option")
        .reject(cusip.str.contains("^0+$") & (pl.col("amount") != 0), "the holding has no CUSIP")
        .with_columns(cusip.str.to_uppercase().str.zfill(9))
        .then(_with_position_totals)
        .merge(pl.col("line") != pl.col("first_line"), _POSITION, ())
        .then(_joined, covers.drop("problem"), _COPY)
        .with_columns(amount=pl.col("total_amount"), value=pl.col("total_value") * pl.col("dollars_per_unit"))
    )


@builds(HOLDING_COVERS, uses=[HOLDING_LINES, Use(FILINGS, where=lambda _: _IS_13F)], yearly=True)
def holding_covers(inputs: Inputs) -> pl.DataFrame:
    """A row for each copy of each filing. What a bare information table lacks comes from `filings`."""
    listed = inputs[FILINGS].collect().lazy()
    known = (
        listed.sort("cik").unique("accession", keep="first").rename({"cik": "manager_cik", "report_date": "period_end"})
    )
    covers = (
        inputs[HOLDING_LINES]
        .group_by(_COPY)
        .agg(pl.first(*_COVER, "filed_in", "amendment_type", "amendment_number"))
        .join(known.select("accession", *_COVER), on="accession", how="left", suffix="_listed")
        .with_columns(pl.coalesce(name, f"{name}_listed") for name in _COVER)
        .collect(engine="streaming")
    )
    amends, amendment_type = pl.col("form").str.ends_with("/A"), pl.col("amendment_type").str.to_uppercase()
    problem = (
        pl.when(pl.any_horizontal(pl.col(_COVER).is_null()))
        .then(pl.lit("the table's manager and period are not known until `filings` has its filing"))
        .when(amends & ~amendment_type.is_in(["RESTATEMENT", "NEW HOLDINGS"]).fill_null(False))
        .then(pl.lit("the amendment does not say whether it restates or adds"))
        .when(pl.col("period_end") > day_of(pl.col("available_at")))
        .then(pl.lit("the period ends after the filing"))
    )
    return _amendments_after_originals(
        with_filing_availability(covers, listed).select(
            *_COPY,
            *_COVER,
            "filed_in",
            "available_at",
            "available_rule",
            problem=problem,
            adds=amends & (amendment_type == "NEW HOLDINGS"),
            amendment_number=pl.when(amends).then(pl.col("amendment_number").fill_null(1).clip(1)).otherwise(0),
            dollars_per_unit=pl.when(pl.col("filing_date") < _FILED_IN_DOLLARS_FROM).then(1000).otherwise(1),
        )
    ).rename({"available_at": "public_at", "available_rule": "public_rule"})


def _amendments_after_originals(covers: pl.DataFrame) -> pl.DataFrame:
    """Where only the original's date is known, an amendment timed on that day waits for it."""
    own = as_dated()
    latest = at_latest_input(own.at.cum_max().over("manager_cik", "period_end", "filing_date"))
    return covers.sort("amendment_number", "available_at").with_columns(either(latest.at > own.at, latest, own))


def _joined(lines: pl.DataFrame, others: pl.DataFrame, on: tuple[str, ...]) -> pl.DataFrame:
    return lines.join(others, on=on, how="left", maintain_order="left")


def _with_position_totals(lines: pl.DataFrame) -> pl.DataFrame:
    """A manager gives a position a line for each combination of advisers and voting rights."""
    totals = lines.group_by(_POSITION).agg(
        first_line=pl.min("line"), total_amount=pl.sum("amount"), total_value=pl.sum("value_as_filed")
    )
    return _joined(lines, totals, _POSITION)


def _kind() -> pl.Expr:
    option = pl.col("put_call").str.to_lowercase()
    held = pl.col("amount_type").str.to_uppercase().replace_strict({"SH": "shares", "PRN": "principal"}, default=None)
    return pl.when(option.is_in(["put", "call"])).then(option).when(option.is_null()).then(held)
