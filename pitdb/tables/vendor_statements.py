"""Vendors' statements, dated by the SEC filings that they were taken from."""

from dataclasses import replace

import polars as pl

from pitdb.clock.availability import as_dated, at_capture, at_filing, available, either
from pitdb.clock.instants import day_of, end_of_day
from pitdb.contract.columns import CIK, VERSION_COLUMNS, Column
from pitdb.contract.load import Load
from pitdb.contract.ordering import join_nearest
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.datasets.vendor_statements import LINE_ITEMS
from pitdb.identity.contracts import ISSUER_HISTORY
from pitdb.identity.placing import PLACING, with_security_id
from pitdb.tables.company_links import COMPANY_STOCKS, with_stock_of_company
from pitdb.tables.filings import FILINGS

_STATEMENT = ("cik", "security_id", "source", "layout", "statement", "period", "period_end")
_KEY = (*_STATEMENT, "item")
_PERIODIC_REPORT = r"^(10-?[KQ](405|SB|T)?|[24]0-F)$"
# Vendors move a period's end by a day, or to the nearest end of a month.
_NEAR = "16d"

VENDOR_STATEMENTS = Table(
    "public.vendor_statements",
    "Vendors' statements. The first value fetched is dated by the filing, though the vendor may have restated it.",
    columns=(
        replace(CIK, nullable=True),
        Column("security_id", pl.Int64, "The holder of the symbol asked for, where known.", nullable=True),
        Column("layout", pl.String, "standardized, as_reported, or restated: standardized, and overwritten since."),
        Column("statement", pl.String, "income, balance or cash_flow."),
        Column("period", pl.String, "Q, YTD, FY or TTM: the report that the vendor lists it under."),
        Column("period_end", pl.Date, "As the vendor gives it."),
        Column("item", pl.String, "As in `fundamentals`, or else the vendor's name; as reported, the lower-case tag."),
        Column("value", pl.Float64, "In whole units. Shares are on the split basis of the day they were fetched."),
        Column("currency", pl.String, "Where the vendor says.", nullable=True),
        Column("accession", pl.String, "The filing that it matches.", nullable=True),
        *VERSION_COLUMNS,
        Column(
            "is_restated",
            pl.Boolean,
            "If true, the figure may be a later one, and is not point-in-time. Null where the vendor does not say.",
            nullable=True,
        ),
    ),
    key=(*_KEY, "available_at"),
    dated_by="period_end",
    measures="period_end",
)


def _is_report_on(year: int) -> pl.Expr:
    ends_in_time = pl.col("report_date") < pl.min_horizontal("filing_date", pl.date(year + 1, 2, 1))
    return pl.col("form").str.contains(_PERIODIC_REPORT) & ends_in_time


@builds(
    VENDOR_STATEMENTS,
    loads=LINE_ITEMS,
    uses=[
        *PLACING,
        COMPANY_STOCKS,
        Use(
            ISSUER_HISTORY,
            ahead=1,
            during=("start_date", "end_date"),
            columns=("security_id", "cik", "start_date", "end_date"),
            premise=True,
        ),
        Use(FILINGS, ahead=2, where=_is_report_on, premise=True),
    ],
    yearly=True,
)
def vendor_statements(inputs: Inputs) -> Load:
    reports = inputs[FILINGS]
    undated = pl.col("available_at").is_null()
    mislabelled = (pl.col("period") == "FY") & pl.col("form").str.contains("Q")
    return (
        inputs.load(LINE_ITEMS)
        .then(with_security_id, inputs, "period_end")
        .then(with_stock_of_company, inputs[COMPANY_STOCKS])
        .then(_with_issuer, inputs[ISSUER_HISTORY])
        .then(_with_filer_of_stamp, reports)
        .then(_with_filing, reports)
        .then(_dated)
        .reject(undated & pl.col("filing_date").is_not_null(), "its date is a placeholder, with no filing behind it")
        .reject(undated, "it has no filing date, and no filing matches it; --lag can date it")
        .reject(day_of(pl.col("available_at")) <= pl.col("period_end"), "its filing is not after the period's end")
        .reject(
            pl.col("cik").is_null() & pl.col("security_id").is_null(),
            "no filer and no security is known for it at the time",
        )
        .reject(mislabelled, "it is listed as a year, but its filing is a quarterly report")
        .then(_without_new_stamps)
        .revised(_KEY, ["value"])
    )


def _with_issuer(rows: pl.DataFrame, issuers: pl.LazyFrame) -> pl.DataFrame:
    """A blank CIK is that of the security's issuer when the period ended, or else its first within a year.

    A new company reports on periods from before it traded.
    """
    end = pl.col("period_end")
    filers = (
        rows.lazy()
        .select("security_id", "period_end")
        .unique()
        .join(issuers, on="security_id")
        .filter(pl.coalesce("end_date", end) >= end, pl.col("start_date") <= end.dt.offset_by("1y"))
        .group_by("security_id", "period_end")
        .agg(_issuer=pl.col("cik").sort_by("start_date").first())
    )
    joined = rows.join(filers.collect(), on=["security_id", "period_end"], how="left", maintain_order="left")
    return joined.with_columns(pl.coalesce("cik", "_issuer"))


def _with_filer_of_stamp(rows: pl.DataFrame, reports: pl.LazyFrame) -> pl.DataFrame:
    """Failing that, it is that of the only report on the period that was accepted in the vendor's very second."""
    stamps = reports.select("accepted_at", period_end="report_date", _filer="cik").unique()
    filers = stamps.unique(["accepted_at", "period_end"], keep="none").collect()
    joined = rows.join(filers, on=["accepted_at", "period_end"], how="left", maintain_order="left")
    return joined.with_columns(pl.coalesce("cik", "_filer"))


def _with_filing(rows: pl.DataFrame, reports: pl.LazyFrame) -> pl.DataFrame:
    """Adds the filer's first report on the period."""
    firsts = (
        reports.sort("report_date", "available_at", "accession")
        .unique(["cik", "report_date"], keep="first", maintain_order=True)
        .select("cik", "report_date", "accession", "form", _filed_at="available_at", _filed_rule="available_rule")
    )
    periods = rows.lazy().select("cik", "period_end").drop_nulls().unique().sort("period_end")
    matches = join_nearest(periods, firsts, "period_end", "report_date", by="cik", within=_NEAR)
    matches = matches.filter(day_of(pl.col("_filed_at")) >= pl.col("period_end"))
    return rows.join(matches.collect(), on=["cik", "period_end"], how="left", maintain_order="left")


def _dated(rows: pl.DataFrame) -> pl.DataFrame:
    """A vendor's stamp counts if it is after the period. One that is days after the filing points to an amendment."""
    end, filed_at = pl.col("period_end"), pl.col("_filed_at")
    stamped_on = pl.when(pl.col("filing_date") > end).then("filing_date")
    accepted_at = pl.when(day_of(pl.col("accepted_at")) > end).then("accepted_at")
    stamp = available(at_filing(accepted_at, stamped_on).at, "vendor_stamp")
    is_later = (stamped_on > day_of(filed_at).dt.offset_by("4d")).fill_null(False)
    dated = either(filed_at.is_null() | is_later, stamp, available(filed_at, pl.col("_filed_rule")))
    return rows.with_columns(either(dated.at.is_null(), available(end_of_day(pl.col("lagged_date")), "lag"), dated))


def _without_new_stamps(rows: pl.DataFrame) -> pl.DataFrame:
    """A stamp that the first capture did not have is not believed: a rewritten value could slip in under it."""
    first_seen = pl.min("captured_at")
    is_new = first_seen.over(*_KEY, "available_at") > first_seen.over(_KEY)
    own = as_dated()
    return rows.with_columns(either(is_new & (pl.col("captured_at") > own.at), at_capture(), own))
