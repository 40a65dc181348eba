"""Series that claim to be as traded, but whose closes do not jump at a split."""

import polars as pl
from polars import col

from pitdb.clock import calendar
from pitdb.contract.columns import SECURITY_ID, Column
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.datasets.split_ratios import log_size
from pitdb.tables.corporate_actions import CORPORATE_ACTIONS
from pitdb.tables.price_steps import PRICE_STEPS

WRONG_BASES = Table(
    "work.wrong_bases",
    "The sources whose closes of a security were adjusted already, and so are not those that traded.",
    columns=(
        SECURITY_ID,
        Column("source", pl.String, "The provider."),
        Column("adjusted_until", pl.Date, "The day of the last bar before the last such split."),
    ),
    key=("security_id", "source"),
)

# A real move could hide a smaller split.
_SMALLEST_SPLIT_LOG_SIZE = 0.4
_LARGEST_MOVE_LOG_SIZE = 0.15


@builds(WRONG_BASES, uses=[PRICE_STEPS, Use(CORPORATE_ACTIONS, where=lambda _: col.kind != "dividend")])
def wrong_bases(inputs: Inputs) -> pl.LazyFrame:
    days = inputs[CORPORATE_ACTIONS].group_by("security_id", date=calendar.trading_day_on_or_after(col.ex_date))
    return (
        days.agg(col.value.product())
        .join(inputs[PRICE_STEPS], on=["security_id", "date"])
        .filter(log_size(col.value) > _SMALLEST_SPLIT_LOG_SIZE, log_size(col.move) < _LARGEST_MOVE_LOG_SIZE)
        .group_by(WRONG_BASES.key)
        .agg(adjusted_until=col.since.max())
    )
