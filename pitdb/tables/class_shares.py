import polars as pl
from polars import col

from pitdb.clock.availability import as_dated, at_capture, either
from pitdb.clock.instants import day_of
from pitdb.contract.columns import AVAILABILITY, CIK, PROVENANCE, Column, optional
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.datasets.share_classes import CLASS_COUNTS
from pitdb.identity.contracts import ISSUER_HISTORY, SYMBOL_HISTORY
from pitdb.identity.placing import ISSUERS, PLACING, with_security_id
from pitdb.tables.filings import FILINGS

CLASS_SHARES = Table(
    "public.class_shares",
    "The shares of each class, from the cover page of a filing's own XBRL.",
    columns=(
        CIK,
        optional("accession", "The filing; null if neither the file nor `filings` tells.", pl.String),
        Column("date", pl.Date, "The day of the count."),
        Column("share_class", pl.String, "A letter such as `A` or `B1`, `Common`, or the filer's own name for it."),
        optional("security_id", "Null for a class that does not trade, or whose symbol is not known.", pl.Int64),
        optional("symbol", "As on the cover page.", pl.String),
        Column("shares", pl.Float64, "On that day's split basis."),
        optional(
            "conversion_rate", "How many shares of the largest listed class one equals, where the filing shows it."
        ),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=("cik", "date", "share_class", "available_at"),
    dated_by="date",
    measures="date",
)

_FILED = ("cik", "accession", "form", "report_date", "available_at", "available_rule")


@builds(
    CLASS_SHARES, loads=CLASS_COUNTS, uses=[*PLACING, ISSUERS, Use(FILINGS, columns=_FILED, premise=True)], by="cik"
)
def class_shares(inputs: Inputs) -> Load:
    return (
        inputs.load(CLASS_COUNTS)
        .then(_dated, inputs[FILINGS])
        .reject(col.shares < 0, "the count is negative")
        .reject(col.date > day_of(col.available_at), "the count is dated after its filing")
        .keep_first(("cik", "accession", "date", "share_class"), "captured_at")
        .keep_first(CLASS_SHARES.key, "captured_at")
        .then(_placed, inputs)
    )


def _dated(counts: pl.DataFrame, filings: pl.LazyFrame) -> pl.DataFrame:
    """A file that names no filing is of the last such report on its period. With none, its capture dates it."""
    report = ["cik", "form", "report_date"]
    is_wanted = col.form.is_in(counts["form"].implode()) | col.accession.is_in(counts["accession"].implode())
    filed = filings.filter(is_wanted).sort("available_at", "accession").collect()
    filed = filed.unique(["cik", "accession"], keep="first", maintain_order=True)
    last = filed.unique(report, keep="last").select(*report, _found="accession")
    return (
        counts.join(last, on=report, how="left", maintain_order="left")
        .with_columns(pl.coalesce("accession", "_found"))
        .join(filed.drop("form", "report_date"), on=["cik", "accession"], how="left", maintain_order="left")
        .with_columns(either(col.available_at.is_null(), at_capture(), as_dated()))
    )


def _placed(counts: pl.DataFrame, inputs: Inputs) -> pl.DataFrame:
    """By the symbol of the day, or else by the issuer's security that had the symbol at any time."""
    ever = (
        inputs[SYMBOL_HISTORY]
        .join(inputs[ISSUER_HISTORY], on="security_id")
        .group_by("cik", "symbol")
        .agg(_issuers_own=pl.when(col.security_id.n_unique() == 1).then(col.security_id.first()))
    )
    rows = with_security_id(counts, inputs, "date").join(
        ever.collect(), on=["cik", "symbol"], how="left", maintain_order="left"
    )
    return rows.with_columns(security_id=pl.coalesce("security_id", "_issuers_own"))
