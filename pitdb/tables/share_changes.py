"""What an issuer's share counts say of its securities' splits."""

import polars as pl
from polars import col

from pitdb.contract.columns import CIK, SECURITY_ID
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.identity.contracts import ISSUER_HISTORY
from pitdb.identity.placing import ISSUERS
from pitdb.tables.statements.count_changes import CHANGE_COLUMNS, COUNT_CHANGES

SHARE_CHANGES = Table(
    "work.share_changes",
    "Each two successive share counts of a security's issuer, and the split between them.",
    columns=(SECURITY_ID, CIK, *CHANGE_COLUMNS),
    key=("security_id", "start_date", "cik"),
    for_readers=True,
)

FILED_SPLITS = Use(SHARE_CHANGES, where=lambda _: col.split != 1)

# Companies count the new shares from the record date or the pay date, either of which can be weeks from the ex-date.
_SLACK = pl.duration(days=45)
_LONGEST_TELLING_SPAN = pl.duration(days=400)


@builds(SHARE_CHANGES, uses=[COUNT_CHANGES, ISSUERS])
def share_changes(inputs: Inputs) -> pl.LazyFrame:
    """The first issuer also serves for earlier days: without prices, its link starts only when a list showed it."""
    start = pl.when(col.start_date > col.start_date.min().over("security_id")).then("start_date")
    links = inputs[ISSUER_HISTORY].select("security_id", "cik", linked_from=start, linked_until="end_date")
    return (
        inputs[COUNT_CHANGES]
        .join(links, on="cik")
        .filter((col.end_date >= col.linked_from).fill_null(True), (col.start_date <= col.linked_until).fill_null(True))
        .unique(SHARE_CHANGES.key)
    )


def could_hold(day: pl.Expr) -> pl.Expr:
    """Whether a split with that ex-date could be the one between a change's two counts."""
    return day.is_between(col.start_date - _SLACK, col.end_date + _SLACK)


def touches_year(year: int) -> pl.Expr:
    """Whether a change could hold a split of that year."""
    return ((col.start_date - _SLACK).dt.year() <= year) & ((col.end_date + _SLACK).dt.year() >= year)


def with_counts_around(rows: pl.DataFrame, changes: pl.LazyFrame, day: str) -> pl.DataFrame:
    """Adds `count_growth` and `filed_split` over the counts around each day. Null unless two counts enclose it."""
    key = ["security_id", day]
    encloses = col(day).is_between("start_date", "end_date") & (col.end_date - col.start_date < _LONGEST_TELLING_SPAN)
    around = (
        rows.lazy()
        .select(key)
        .unique()
        .join(changes, on="security_id")
        .filter(could_hold(col(day)))
        .sort("start_date", "cik")
        .group_by(key)
        .agg(count_growth=col.growth.product(), filed_split=col.split.product(), is_enclosed=encloses.any())
        .filter(col.is_enclosed | (col.filed_split != 1))
        .drop("is_enclosed")
    )
    return rows.join(around.collect(), on=key, how="left", maintain_order="left")
