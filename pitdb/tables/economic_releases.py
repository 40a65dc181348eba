import polars as pl

from pitdb.clock.availability import at_capture, at_release, by_capture_at_latest, either
from pitdb.clock.instants import INSTANT
from pitdb.contract.columns import VERSION_COLUMNS, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.economy import ECONOMIC_EVENTS

_KEY = ("source", "country", "event", "date", "scheduled_at")
_FIGURES = ("actual", "estimate", "previous")

ECONOMIC_RELEASES = Table(
    "market.economic_releases",
    "When economic figures came out or were scheduled to, and what was expected.",
    columns=(
        Column("country", pl.String, "Its two-letter code, where the source gives one.", nullable=True),
        Column("event", pl.String, "A calendar's name for it, or `release 10` or `series GDP` of `economic_catalog`."),
        Column("date", pl.Date, "The day in New York."),
        Column("scheduled_at", INSTANT, "The time, where known.", nullable=True),
        Column("actual", pl.Float64, "The figure.", nullable=True),
        Column("estimate", pl.Float64, "The consensus.", nullable=True),
        Column("previous", pl.Float64, "The period before's figure.", nullable=True),
        Column("unit", pl.String, "As the source writes it.", nullable=True),
        *VERSION_COLUMNS,
    ),
    key=(*_KEY, "available_at"),
)


@builds(ECONOMIC_RELEASES, loads=ECONOMIC_EVENTS)
def economic_releases(inputs: Inputs) -> Load:
    """That a release took place is known on its day. A calendar's figures have no vintage."""
    has_figures = pl.any_horizontal(pl.col(_FIGURES).is_not_null()).any().over(_KEY)
    took_place = by_capture_at_latest(at_release(pl.col("date"), pl.col("scheduled_at")))
    return (
        inputs.load(ECONOMIC_EVENTS).with_columns(either(has_figures, at_capture(), took_place)).revised(_KEY, _FIGURES)
    )
