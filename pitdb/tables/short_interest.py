from dataclasses import replace

import polars as pl

from pitdb.clock.availability import at_finra_publication
from pitdb.clock.calendar import is_trading_day
from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SECURITY_ID, SUPERSEDED_AT, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.short_selling import SHORT_POSITIONS
from pitdb.identity.placing import PLACING, place
from pitdb.tables.shared.rival_symbols import reject_rival_symbols

_POSITION = ("security_id", "settlement_date")

SHORT_INTEREST = Table(
    "public.short_interest",
    "Shares sold short and not yet covered, twice a month: FINRA's first print, and its revision a cycle later.",
    columns=(
        SECURITY_ID,
        Column("settlement_date", pl.Date, "The day on which the position stood."),
        Column("shares_short", pl.Int64, "On that day's split basis."),
        Column("average_daily_volume", pl.Int64, "Shares traded a day since the cycle before.", nullable=True),
        Column("days_to_cover", pl.Float64, "The first over the second; null without volume.", nullable=True),
        Column("had_split", pl.Boolean, "Whether FINRA flags a split since the cycle before.", nullable=True),
        *AVAILABILITY,
        SUPERSEDED_AT,
        *PROVENANCE,
    ),
    key=(*_POSITION, "available_at"),
    dated_by="settlement_date",
    measures="settlement_date",
)


# December's last cycle is revised in January, under January's symbol.
@builds(SHORT_INTEREST, loads=SHORT_POSITIONS, uses=[replace(use, ahead=1) for use in PLACING], yearly=True)
def short_interest(inputs: Inputs) -> Load:
    positions = (
        inputs.load(SHORT_POSITIONS)
        .with_columns(at_finra_publication(pl.col("cycle_date")))
        .reject(~is_trading_day(pl.col("settlement_date")), "the exchange was closed on the settlement date")
        .reject(pl.col("available_at").is_null(), "the cycle is outside the calendar")
        .reject(pl.col("cycle_date") < pl.col("settlement_date"), "it settles after its file's cycle")
        .reject(pl.col("shares_short") < 0, "the position is negative")
    )
    volume = pl.col("average_daily_volume")
    return (
        reject_rival_symbols(place(positions, inputs, "cycle_date", compact=True), "cycle_date")
        .revised(_POSITION, ["shares_short"])
        .with_columns(pl.col("average_daily_volume", "had_split").forward_fill().over(_POSITION))
        .with_columns(days_to_cover=pl.when(volume > 0).then(pl.col("shares_short") / volume))
    )
