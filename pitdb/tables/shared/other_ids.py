"""Places the rows that name their stock by a CIK or a CUSIP."""

import polars as pl
from polars import col

from pitdb.contract.step import Inputs, Use
from pitdb.identity.contracts import ISSUER_HISTORY, KIND_HISTORY
from pitdb.identity.placing import ISSUERS
from pitdb.tables.cusip_links import CUSIP_LINKS

OTHER_IDS = (
    ISSUERS,
    Use(KIND_HISTORY, columns=("security_id", "is_primary", "start_date", "end_date"), premise=True),
    Use(CUSIP_LINKS),
)
"""What a step must use to call `by_other_ids`."""

_ASKED = ["symbol", "date"]


def by_other_ids(rows: pl.DataFrame, inputs: Inputs) -> pl.Series:
    """For each row whose `symbol` is like `cik:320193` or `cusip:037833100`, the security on its `date`."""
    asked = rows.lazy().filter(col.security_id.is_null()).select(_ASKED).unique()
    found = pl.concat([_primary_stocks(asked, inputs), _issues(asked, inputs)]).collect()
    return rows.select(_ASKED).join(found, on=_ASKED, how="left", maintain_order="left")["security_id"]


def _primary_stocks(asked: pl.LazyFrame, inputs: Inputs) -> pl.LazyFrame:
    """The issuer's primary stock of the day, or its first, since a filer is older than the evidence of its symbol."""
    stocks = inputs[ISSUER_HISTORY].join(inputs[KIND_HISTORY].filter("is_primary"), on="security_id", suffix="_kind")
    return (
        asked.with_columns(cik=col.symbol.str.extract(r"^cik:(\d{1,10})$").cast(pl.Int64))
        .join(stocks, on="cik")
        .filter((pl.min_horizontal("end_date", "end_date_kind") >= col.date).fill_null(True))
        .sort(pl.max_horizontal("start_date", "start_date_kind"), "security_id")
        .unique(_ASKED, keep="first")
        .select(*_ASKED, "security_id")
    )


def _issues(asked: pl.LazyFrame, inputs: Inputs) -> pl.LazyFrame:
    """A CUSIP may lack its check digit, or the leading zeros that a spreadsheet drops, if only one issue fits."""
    written = col.symbol.str.extract(r"^cusip:(\w{6,9})$")
    spellings = pl.concat(asked.with_columns(issue=written.str.zfill(width).str.head(8)) for width in (8, 9))
    return (
        spellings.join(inputs[CUSIP_LINKS].with_columns(issue=col.cusip.str.head(8)), on="issue")
        .filter(col.date.is_between(col.start_date.fill_null(col.date), col.end_date.fill_null(col.date)))
        .select(*_ASKED, "security_id")
        .unique()
        .unique(_ASKED, keep="none")
    )
