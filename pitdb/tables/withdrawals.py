import polars as pl

from pitdb.clock.instants import INSTANT
from pitdb.contract.columns import Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.withdrawals import WITHDRAWAL_RECORDS

WITHDRAWALS = Table(
    "meta.withdrawals",
    "Each time that a capture in `manifest` was taken out of the build, or put back.",
    columns=(
        Column("number", pl.Int64, "The order of the records."),
        Column("action", pl.String, "`withdrawn`, `replaced` by an import with other flags, or `restored`."),
        Column("reason", pl.String, "Why."),
        Column("sha256", pl.String, "The raw file."),
        Column("name", pl.String, "Its name, or its URL.", nullable=True),
        Column("symbol", pl.String, "The symbol that was asked for or declared.", nullable=True),
        Column("basis", pl.String, "The price basis that was declared.", nullable=True),
        Column("captured_at", INSTANT, "When the file was fetched, at the latest."),
        Column("recorded_at", INSTANT, "When this record was made."),
        Column("is_in_force", pl.Boolean, "Whether this record keeps the capture out of the build."),
    ),
    key=("number",),
)


@builds(WITHDRAWALS, loads=WITHDRAWAL_RECORDS)
def withdrawals(inputs: Inputs) -> Load:
    is_last = pl.col("number") == pl.max("number").over("identity", "file_captured_at")
    records = inputs.load(WITHDRAWAL_RECORDS).keep_first(WITHDRAWALS.key)
    return records.with_columns(
        recorded_at=pl.col("captured_at"),
        captured_at=pl.col("file_captured_at"),
        is_in_force=is_last & (pl.col("action") != "restored"),
    )
