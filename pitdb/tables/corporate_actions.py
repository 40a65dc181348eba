import polars as pl

from pitdb.clock.availability import at_ex_date
from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SECURITY_ID, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.prices import ACTIONS
from pitdb.identity.placing import PLACING, place

CORPORATE_ACTIONS = Table(
    "public.corporate_actions",
    "Splits and dividends.",
    columns=(
        SECURITY_ID,
        Column("ex_date", pl.Date, "The first day of trading without it."),
        Column("kind", pl.String, "`split` or `dividend`."),
        Column("value", pl.Float64, "New shares for each old one, or cash for each share as then traded."),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=("security_id", "ex_date", "kind"),
    dated_by="ex_date",
    measures="ex_date",
)


@builds(CORPORATE_ACTIONS, loads=ACTIONS, uses=PLACING)
def corporate_actions(inputs: Inputs) -> Load:
    actions = (
        inputs.load(ACTIONS)
        .with_columns(at_ex_date(pl.col("ex_date")))
        .reject(pl.col("available_at").is_null(), "the ex-date is outside the calendar")
        .reject(pl.col("value") <= 0, "the value is not positive")
    )
    return place(actions, inputs, "ex_date").corrected(CORPORATE_ACTIONS.key)
