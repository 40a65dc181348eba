import polars as pl

from pitdb.clock.availability import at_next_open
from pitdb.clock.calendar import is_trading_day
from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SECURITY_ID, Column
from pitdb.contract.dataset import Dataset
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.short_selling import FACILITY_SHORT_SALES, SHORT_SALES
from pitdb.identity.placing import PLACING, place
from pitdb.tables.shared.rival_symbols import reject_rival_symbols

_DAY = (SECURITY_ID, Column("date", pl.Date, "The trading day."))
_VOLUMES = (
    Column("short_volume", pl.Float64, "Shares sold short, on that day's split basis."),
    Column("short_exempt_volume", pl.Float64, "Those exempt from the price test.", nullable=True),
    Column("total_volume", pl.Float64, "All the shares reported with them; not the market's volume."),
    *AVAILABILITY,
    *PROVENANCE,
)

SHORT_VOLUME = Table(
    "public.short_volume",
    "Each day's short sales off the exchanges in regular hours, over all of FINRA's reporting facilities.",
    columns=(*_DAY, *_VOLUMES),
    key=("security_id", "date"),
    dated_by="date",
    measures="date",
)

FACILITY_SHORT_VOLUME = Table(
    "public.facility_short_volume",
    "One reporting facility's part of `short_volume`. The parts add up to it only if every facility's file is here.",
    columns=(*_DAY, Column("facility", pl.String, "FNSQ, FNQC, FNYX or FNRA."), *_VOLUMES),
    key=("security_id", "date", "facility"),
    dated_by="date",
    measures="date",
)


@builds(SHORT_VOLUME, loads=SHORT_SALES, uses=PLACING, yearly=True)
def short_volume(inputs: Inputs) -> Load:
    """On the day that a stock leaves its exchange, the listed stocks' file (CNMS) comes first."""
    return _placed(inputs, SHORT_SALES).corrected(SHORT_VOLUME.key, "facility")


@builds(FACILITY_SHORT_VOLUME, loads=FACILITY_SHORT_SALES, uses=PLACING, yearly=True)
def facility_short_volume(inputs: Inputs) -> Load:
    return _placed(inputs, FACILITY_SHORT_SALES).corrected(FACILITY_SHORT_VOLUME.key)


def _placed(inputs: Inputs, dataset: Dataset) -> Load:
    sales = (
        inputs.load(dataset)
        .reject(~is_trading_day(pl.col("date")), "the exchange was closed that day")
        .reject(~pl.col("short_volume").is_between(0, "total_volume"), "the short volume is not a part of the total")
        .with_columns(at_next_open(pl.col("date")))
    )
    return reject_rival_symbols(place(sales, inputs, "date"), "date", "facility")
