"""Each item as each filing gives it, for every period that the filing covers."""

import polars as pl

from pitdb.contract.ordering import without_repeats
from pitdb.tables.statements.extract_items import Statements, unit_of_item
from pitdb.tables.statements.items import has_unit
from pitdb.tables.statements.periods import IS_PERIODIC_REPORT
from pitdb.tables.statements.share_counts import COVER_COUNT

_MAY_RECAST = "^([68]-K|Other)"
"""Companyfacts calls some 8-Ks "Other"."""
_REPORT = ("cik", "accession", "item", "period_start", "period_end")


def reported_items(statements: Statements) -> pl.DataFrame:
    """The items of the filings that count. A prospectus may fill a gap, but overrides nothing."""
    filings = statements.filings.filter(pl.col("left_out").is_null()).with_columns(
        is_prospectus=~(IS_PERIODIC_REPORT | pl.col("form").str.contains(_MAY_RECAST).fill_null(False)),
        is_edited=pl.struct("cik", "accession").is_duplicated(),
    )
    # Statements are adjusted for splits up to the day they are issued. The cover's count is not.
    basis = pl.when(pl.col("concept") == COVER_COUNT).then("period_end").when(~has_unit("money")).then("filing_date")
    rows = statements.items.join(filings, on="filing").select(
        *(
            *_REPORT,
            "opens",
            "closes",
            "fiscal_year",
            "fiscal_quarter",
            "value",
            "concept",
            "is_derived",
            "is_fallback",
        ),
        *("is_prospectus", "is_edited", "filing_date", "available_at", "available_rule", "source", "raw_sha256"),
        "meaning",
        pl.col("is_in_passing", "is_stray").fill_null(False),
        unit=unit_of_item(),
        split_basis_date=basis,
    )
    # The SEC's edit of a filing is news only where it changed something.
    return pl.concat([rows.filter(~pl.col("is_edited")), without_repeats(rows.filter("is_edited"), _REPORT, ["value"])])
