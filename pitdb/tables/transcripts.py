import polars as pl

from pitdb.clock.availability import at_end_of, by_capture_at_latest
from pitdb.clock.instants import day_of
from pitdb.contract.columns import SECURITY_ID, VERSION_COLUMNS, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.text import CALLS
from pitdb.identity.placing import PLACING, place

_KEY = ("security_id", "fiscal_year", "fiscal_quarter", "source")

TRANSCRIPTS = Table(
    "text.transcripts",
    "Earnings calls: public at the end of their day or, where the vendor gives none, when they were fetched.",
    columns=(
        SECURITY_ID,
        Column("fiscal_year", pl.Int32, "As the vendor counts it."),
        Column("fiscal_quarter", pl.Int32, "1 to 4."),
        Column("date", pl.Date, "The day of the call.", nullable=True),
        Column("text", pl.String, "A line for each speech, beginning with the speaker."),
        *VERSION_COLUMNS,
    ),
    key=(*_KEY, "available_at"),
)


@builds(TRANSCRIPTS, loads=CALLS, uses=PLACING)
def transcripts(inputs: Inputs) -> Load:
    return (
        place(inputs.load(CALLS), inputs, day_of(pl.col("captured_at")))
        .with_columns(by_capture_at_latest(at_end_of(pl.col("date"))))
        .revised(_KEY, ["text"])
    )
