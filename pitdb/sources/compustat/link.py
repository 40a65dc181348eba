"""The CCM link, from Compustat's companies to CRSP's stocks."""

import polars as pl

from pitdb.datasets.vendor_statements import COMPANY_LINKS
from pitdb.sources.capture import Capture
from pitdb.sources.compustat.codes import having
from pitdb.sources.compustat.provider import COMPUSTAT, company_id
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.symbols import own_id
from pitdb.tabular import header_of, is_given, read_table, to_dates, to_numbers

_EXPECTED = ("gvkey", "lpermno", "permno", "linkdt", "linkenddt", "linktype", "linkprim", "datadate")
_KEPT = {"linktype": ("LC", "LU", "LS"), "linkprim": ("P", "C")}
_OPEN = "E"


def is_link(names: set[str]) -> bool:
    return {"gvkey", "linkdt", "linkenddt"} <= names and not names.isdisjoint(("lpermno", "permno"))


def _is_link_alone(capture: Capture) -> bool:
    names = header_of(capture.file, _EXPECTED)
    return is_link(names) and "datadate" not in names


@endpoint(COMPUSTAT, yields=(COMPANY_LINKS,), recognises=_is_link_alone)
def ccm_link(capture: Capture) -> Parsed:
    yield COMPANY_LINKS, links_in(read_table(capture.body, _EXPECTED))


def links_in(rows: pl.DataFrame) -> pl.DataFrame:
    """The researched links to a company's main stock."""
    stock = "lpermno" if "lpermno" in rows.columns else "permno"
    rows = having(rows.filter(is_given(rows[stock])), _KEPT)
    rows = rows.with_columns(pl.col("linkenddt").str.to_uppercase().replace(_OPEN, None))
    permno = to_numbers(rows, stock).cast(pl.Int64, strict=False)
    links = rows.with_columns(
        company=company_id(pl.col("gvkey")),
        own_id=own_id("crsp", pl.lit(permno)),
        start_date=to_dates(rows, "linkdt"),
        end_date=to_dates(rows, "linkenddt"),
    )
    return links.drop_nulls("own_id").select(list(COMPANY_LINKS.columns)).unique(maintain_order=True)
