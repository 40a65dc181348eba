import polars as pl

from pitdb.clock.availability import at_capture
from pitdb.contract.columns import VERSION_COLUMNS, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.economy import FACTOR_VALUES
from pitdb.tables.shared.downloads import with_outdated

FACTOR_RETURNS = Table(
    "market.factor_returns",
    "Published factor returns. Their history is rewritten at each release, so a value is public when it was fetched.",
    columns=(
        Column("factor", pl.String, "mkt_rf, smb, hml, rmw, cma, mom, rf, or smb_ff3: the three-factor model's SMB."),
        Column("frequency", pl.String, "daily or monthly."),
        Column("date", pl.Date, "The day, or the calendar month's last day."),
        Column("value", pl.Float64, "The return, as a fraction."),
        *VERSION_COLUMNS,
    ),
    key=(*FACTOR_VALUES.key, "available_at"),
    measures="date",
)


@builds(FACTOR_RETURNS, loads=FACTOR_VALUES)
def factor_returns(inputs: Inputs) -> Load:
    return (
        inputs.load(FACTOR_VALUES)
        .then(with_outdated, ["factor", "frequency"])
        .merge(pl.col("is_outdated"))
        .with_columns(at_capture())
        .revised(FACTOR_VALUES.key, ["value"])
    )
