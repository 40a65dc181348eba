import polars as pl
from polars import col

from pitdb.clock.availability import at_ex_date
from pitdb.contract.columns import AVAILABILITY, SECURITY_ID, Column
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.tables.corporate_actions import CORPORATE_ACTIONS
from pitdb.tables.share_changes import FILED_SPLITS, SHARE_CHANGES, could_hold

ALL_SPLITS = Table(
    "work.all_splits",
    "The splits of `corporate_actions`, and those that only filings reveal: good enough to place quarterly reports.",
    columns=(
        SECURITY_ID,
        Column("ex_date", pl.Date, "The ex-date, or else the day halfway between the two share counts."),
        Column("value", pl.Float64, "New shares for each old one."),
        *AVAILABILITY,
    ),
    key=("security_id", "ex_date"),
)


@builds(ALL_SPLITS, uses=[Use(CORPORATE_ACTIONS, where=lambda _: col.kind == "split", premise=True), FILED_SPLITS])
def all_splits(inputs: Inputs) -> pl.LazyFrame:
    dated, filed = inputs[CORPORATE_ACTIONS].select("security_id", "ex_date", "value"), inputs[SHARE_CHANGES]
    known = filed.join(dated, on="security_id").filter(could_hold(col.ex_date))
    halfway = col.start_date + pl.duration(days=(col.end_date - col.start_date).dt.total_days() // 2)
    undated = filed.join(known, on=SHARE_CHANGES.key, how="anti").select("security_id", ex_date=halfway, value="split")
    splits = pl.concat([dated, undated]).sort("value").unique(ALL_SPLITS.key, keep="first")
    return splits.with_columns(at_ex_date(col.ex_date)).drop_nulls("available_at")
