import polars as pl

from pitdb.clock.calendar import sessions
from pitdb.clock.instants import INSTANT
from pitdb.contract.columns import Column
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Rule, Table

TRADING_CALENDAR = Table(
    "market.trading_calendar",
    "The New York Stock Exchange's weekday sessions. Early years have today's hours, whose later close cannot leak.",
    columns=(
        Column("date", pl.Date, "A trading day."),
        Column("open_at", INSTANT, "The opening bell."),
        Column("close_at", INSTANT, "The closing bell, which is early on half days."),
    ),
    key=("date",),
    rules=(
        Rule(
            "opens_before_it_closes",
            "A session opens before it closes.",
            pl.col("open_at") < pl.col("close_at"),
        ),
    ),
)


@builds(TRADING_CALENDAR)
def trading_calendar(inputs: Inputs) -> pl.DataFrame:
    return sessions()
