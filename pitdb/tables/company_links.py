"""Which security stands for a vendor's company."""

import polars as pl
from polars import col

from pitdb.contract.columns import SECURITY_ID, Column, optional
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.vendor_statements import COMPANY_LINKS
from pitdb.identity.contracts import OWN_IDS

COMPANY_STOCKS = Table(
    "work.company_links",
    "The main stock of each of Compustat's companies, by the CCM link.",
    columns=(
        Column("company", pl.String, "Such as `gvkey:1690`."),
        Column("start_date", pl.Date, "The first day."),
        optional("end_date", "The last day; null while open.", pl.Date),
        SECURITY_ID,
    ),
    key=("company", "start_date", "security_id"),
)


@builds(COMPANY_STOCKS, loads=COMPANY_LINKS, uses=[OWN_IDS])
def company_links(inputs: Inputs) -> Load:
    stocks = inputs[OWN_IDS].rename({"symbol": "own_id"}).collect()
    return (
        inputs.load(COMPANY_LINKS)
        .then(lambda links: links.join(stocks, on="own_id", how="left", maintain_order="left"))
        .reject(col.security_id.is_null(), "no CRSP file has that PERMNO")
        .corrected(COMPANY_STOCKS.key)
    )


def with_stock_of_company(rows: pl.DataFrame, links: pl.LazyFrame) -> pl.DataFrame:
    """Replaces `security_id` where the `company` has links: by that of the period's end, or of the year after it.

    A company's ticker is today's, so it is trusted only where there is no link at all.
    """
    end, key = col.period_end, ["company", "period_end"]
    found = (
        rows.lazy()
        .select(key)
        .unique()
        .join(links, on="company")
        .with_columns(
            pl.when(col.end_date.fill_null(end) >= end, col.start_date <= end.dt.offset_by("1y")).then("security_id")
        )
        .sort("start_date", "security_id")
        .group_by(key)
        .agg(_linked=col.security_id.drop_nulls().first(), _has_links=pl.len() > 0)
    )
    joined = rows.join(found.collect(), on=key, how="left", maintain_order="left")
    return joined.with_columns(security_id=pl.when("_has_links").then("_linked").otherwise("security_id"))
