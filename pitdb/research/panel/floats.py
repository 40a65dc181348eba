"""Each public float as a number of shares, which a share count can be checked against."""

import polars as pl
from polars import col

from pitdb.clock.instants import day_of
from pitdb.contract.columns import AVAILABILITY, SECURITY_ID, Column, optional
from pitdb.contract.ordering import join_latest
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.identity.contracts import ISSUER_HISTORY
from pitdb.identity.placing import ISSUERS
from pitdb.research.panel.unsplit_closes import LAST_CLOSE_WITHIN, UNSPLIT_CLOSES
from pitdb.tables.prices import PRICES
from pitdb.tables.statements.public_floats import PUBLIC_FLOATS

FLOATED_SHARES = Table(
    "work.floated_shares",
    "A 10-K's public float over the close of its day.",
    columns=(
        SECURITY_ID,
        Column("float_date", pl.Date, "The day of the valuation."),
        Column("cik", pl.Int64, "The issuer."),
        optional("floated", "In shares as then traded."),
        optional("unsplit_floated", "In unsplit shares, where only an adjusted close is known."),
        *AVAILABILITY,
    ),
    key=("security_id", "float_date", "cik"),
    dated_by="float_date",
    measures="float_date",
    for_readers=True,
)


@builds(
    FLOATED_SHARES,
    uses=[PUBLIC_FLOATS, ISSUERS, Use(PRICES, columns=(*PRICES.key, "close")), UNSPLIT_CLOSES],
    yearly=True,
)
def floated_shares(inputs: Inputs) -> pl.LazyFrame:
    links = inputs[ISSUER_HISTORY].select("security_id", "cik").unique()
    # A cover page may value the float on the day of its filing, before that day's close.
    floats = inputs[PUBLIC_FLOATS].join(links, on="cik").rename({"date": "float_date"})
    floats = floats.with_columns(
        priced_on=pl.min_horizontal("float_date", day_of(col.available_at) - pl.duration(days=1))
    )
    unsplit = inputs[UNSPLIT_CLOSES].select(*PRICES.key, "unsplit_close")
    closes = inputs[PRICES].join(floats, on="security_id", how="semi").join(unsplit, on=PRICES.key, how="left")
    return (
        join_latest(floats, closes, "priced_on", "date", by="security_id", within=LAST_CLOSE_WITHIN)
        .with_columns(floated=col.dollars / col.close, unsplit_floated=col.dollars / col.unsplit_close)
        .filter(col.floated.is_not_null() | col.unsplit_floated.is_not_null())
    )
