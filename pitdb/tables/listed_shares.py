import polars as pl

from pitdb.clock.availability import at_close
from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SECURITY_ID, Column, optional
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.share_classes import LISTED_COUNTS
from pitdb.identity.placing import PLACING, place

LISTED_SHARES = Table(
    "public.listed_shares",
    "CRSP's share count and industry code of each stock, on each month's first bar and whenever they change. "
    "CRSP dates a count by the day that it holds from, which can be before it was published.",
    columns=(
        SECURITY_ID,
        Column("date", pl.Date, "The trading day."),
        optional("shares", "Of this class alone, as then traded."),
        optional("sic", "The Standard Industrial Classification code.", pl.Int32),
        optional("company", "What the classes of one issuer share, such as `permco:7`.", pl.String),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=("security_id", "date"),
    dated_by="date",
    measures="date",
)


@builds(LISTED_SHARES, loads=LISTED_COUNTS, uses=PLACING, yearly=True)
def listed_shares(inputs: Inputs) -> Load:
    counts = inputs.load(LISTED_COUNTS).with_columns(at_close(pl.col("date")))
    counts = counts.reject(pl.col("available_at").is_null(), "the exchange was closed that day")
    return place(counts, inputs, "date").corrected(LISTED_SHARES.key, pl.col("shares").is_null())
