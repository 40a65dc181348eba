import polars as pl

from pitdb.clock.availability import as_dated, at_filing, available, either
from pitdb.clock.instants import INSTANT
from pitdb.contract.columns import ACCESSION, AVAILABILITY, CIK, PROVENANCE, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Rule, Table
from pitdb.datasets.filings import CLOCKS, FILING_ENTRIES

_PRIVATE_AT_FIRST = r"^(DRS|DOS|CORRESP|UPLOAD)"

FILINGS = Table(
    "public.filings",
    "Every SEC filing, once for each filer that is a party to it.",
    columns=(
        CIK,
        ACCESSION,
        Column("form", pl.String, "The form type, such as `10-K`."),
        Column("filing_date", pl.Date, "The official date; an evening filing has the next business day."),
        Column(
            "accepted_at",
            INSTANT,
            "When EDGAR accepted it; null where only the date is known.",
            nullable=True,
        ),
        Column("accepted_as_written", pl.String, "The source's own text for that time.", nullable=True),
        Column("clock", pl.String, f"How that text was read: {', '.join(CLOCKS)}."),
        Column("report_date", pl.Date, "The period or event that it reports.", nullable=True),
        Column("items", pl.String, "An 8-K's items, separated by commas.", nullable=True),
        Column("primary_document", pl.String, "The name of its main document.", nullable=True),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=("cik", "accession"),
    dated_by="filing_date",
    measures="filing_date",
    rules=(
        Rule(
            "never_public_before_acceptance",
            "No filing is public before EDGAR accepted it.",
            pl.col("available_at") >= pl.col("accepted_at"),
        ),
    ),
)


@builds(FILINGS, loads=FILING_ENTRIES, yearly=True, by="cik")
def filings(inputs: Inputs) -> Load:
    """The most trusted clock wins, and then the first capture, so that a refetch changes nothing."""
    key = FILINGS.key
    trust = pl.col("clock").replace_strict(CLOCKS, range(len(CLOCKS)), default=len(CLOCKS), return_dtype=pl.Int8)
    return (
        inputs.load(FILING_ENTRIES)
        .with_columns(
            pl.col("report_date", "items", "primary_document", "released_at").max().over(key),
            first_seen_at=pl.col("captured_at").min().over(key),
        )
        .keep_first(key, trust, -pl.col("accepted_at").dt.epoch(), "captured_at")
        .with_columns(at_filing(pl.col("accepted_at"), pl.col("filing_date")))
        .then(_hold_back_private_filings)
    )


def _hold_back_private_filings(rows: pl.DataFrame) -> pl.DataFrame:
    """Drafts and letters keep their old dates when they come out, weeks or years later."""
    released = either(
        pl.col("released_at").is_not_null(),
        available(pl.col("released_at"), "sec_release"),
        available(pl.col("first_seen_at"), "captured"),
    )
    private = pl.col("form").str.contains(_PRIVATE_AT_FIRST) & (released.at > pl.col("available_at"))
    return rows.with_columns(either(private, released, as_dated()))


FILING_TIMES = Use(
    FILINGS, columns=("accession", "filing_date", "available_at", "available_rule"), on="accession", premise=True
)
"""What a step that goes by entity must use to call `with_filing_availability`."""


def with_filing_availability(rows: pl.DataFrame, filed: pl.LazyFrame) -> pl.DataFrame:
    """Dates rows by their `accession`. One that `filings` lacks is public at the end of its `filing_date`."""
    known = filed.group_by("accession").agg(
        _at=pl.min("available_at"), _rule=pl.col("available_rule").get(pl.col("available_at").arg_min())
    )
    by_date = at_filing(pl.lit(None, INSTANT), pl.col("filing_date"))
    dated = either(pl.col("_at").is_not_null(), available(pl.col("_at"), pl.col("_rule")), by_date)
    filing = ["accession", "filing_date"]
    times = rows.lazy().select(filing).unique().join(known, on="accession", how="left").select(*filing, *dated)
    undated = rows.drop("available_at", "available_rule", strict=False)
    return undated.join(times.collect(), on=filing, how="left", maintain_order="left", nulls_equal=True)
