import polars as pl

from pitdb.clock.availability import at_capture, at_release, by_capture_at_latest
from pitdb.clock.instants import INSTANT, start_of_day
from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SECURITY_ID, SUPERSEDED_AT, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.analysts import RATINGS, SENTIMENT
from pitdb.identity.placing import PLACING, place

_RATING = ("security_id", "date", "firm", "action", "published_at", "source")
_READING = ("security_id", "month", "measure", "source")

ANALYST_RATINGS = Table(
    "public.analyst_ratings",
    "Brokers' grades and price targets.",
    columns=(
        SECURITY_ID,
        Column("date", pl.Date, "The day of the call."),
        Column("published_at", INSTANT, "Its time, where known.", nullable=True),
        Column("firm", pl.String, "The broker, as the vendor spells it."),
        Column("analyst", pl.String, "The person.", nullable=True),
        Column("action", pl.String, "Such as upgrade, downgrade, maintain, initiate or price_target."),
        Column("old_grade", pl.String, "In the broker's own words.", nullable=True),
        Column("new_grade", pl.String, "In the broker's own words.", nullable=True),
        Column("price_target", pl.Float64, "As announced, not adjusted for later splits.", nullable=True),
        *AVAILABILITY,
        SUPERSEDED_AT,
        *PROVENANCE,
    ),
    key=(*_RATING, "available_at"),
    measures="date",
)

MONTHLY_SENTIMENT = Table(
    "public.monthly_sentiment",
    "Vendors' monthly counts of recommendations and of insiders' trades, as they stood whenever they were fetched.",
    columns=(
        SECURITY_ID,
        Column("month", pl.Date, "Its first day."),
        Column(
            "measure",
            pl.String,
            "strong_buy, buy, hold, sell, strong_sell, insider_net_shares, or insider_purchase_ratio (-100 to 100).",
        ),
        Column("value", pl.Float64, "The count or the ratio."),
        *AVAILABILITY,
        SUPERSEDED_AT,
        *PROVENANCE,
    ),
    key=(*_READING, "available_at"),
    measures="month",
)


@builds(ANALYST_RATINGS, loads=RATINGS, uses=PLACING)
def analyst_ratings(inputs: Inputs) -> Load:
    return (
        place(inputs.load(RATINGS), inputs, "date")
        .with_columns(by_capture_at_latest(at_release(pl.col("date"), pl.col("published_at"))))
        .reject(pl.col("available_at") < start_of_day(pl.col("date")), "it was published before its date")
        .revised(_RATING, ["old_grade", "new_grade", "price_target"])
    )


@builds(MONTHLY_SENTIMENT, loads=SENTIMENT, uses=PLACING)
def monthly_sentiment(inputs: Inputs) -> Load:
    return place(inputs.load(SENTIMENT), inputs, "month").with_columns(at_capture()).revised(_READING, ["value"])
