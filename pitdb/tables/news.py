import polars as pl

from pitdb.clock.availability import available, by_capture_at_latest
from pitdb.clock.instants import INSTANT, day_of
from pitdb.contract.columns import SECURITY_ID, VERSION_COLUMNS, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.text import ARTICLES
from pitdb.identity.placing import PLACING, place

_KEY = ("security_id", "published_at", "url", "source")

NEWS = Table(
    "text.news",
    "Headlines, under each stock that the vendor tagged them with. The tagging is loose.",
    columns=(
        SECURITY_ID,
        Column("published_at", INSTANT, "The vendor's time for it."),
        Column("url", pl.String, "The article, or the vendor's redirect to it."),
        Column("publisher", pl.String, "Who published it.", nullable=True),
        Column("title", pl.String, "The headline."),
        Column("summary", pl.String, "The opening, or a summary.", nullable=True),
        *VERSION_COLUMNS,
    ),
    key=(*_KEY, "available_at"),
    dated_by="published_at",
)


@builds(NEWS, loads=ARTICLES, uses=PLACING, yearly=True)
def news(inputs: Inputs) -> Load:
    published = pl.col("published_at")
    return (
        place(inputs.load(ARTICLES), inputs, day_of(published))
        .with_columns(by_capture_at_latest(available(published, "release_time")))
        .revised(_KEY, ["title", "summary"])
    )
