"""Reduces each year's files to a row for each symbol and capture day, so that an update reads no older file's row."""

import polars as pl

from pitdb.clock.instants import day_of
from pitdb.contract.columns import Column, optional
from pitdb.contract.dataset import HISTORIES
from pitdb.contract.ordering import continues, is_duplicated
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.prices import BARS
from pitdb.identity.evidence_runs import as_days

FETCH_DAYS = Table(
    "work.fetch_days",
    "What the files that were fetched under a symbol on one day cover. Days are counted from 1970.",
    columns=(
        Column("symbol", pl.String, "The symbol asked for."),
        Column("symbol_date", pl.Date, "The capture day, or the day asked about."),
        Column("has_prices", pl.Boolean, "Whether any of them has bars."),
        *(
            optional(name, "As in `History`.", pl.Int32)
            for name in ("first", "last", "first_date", "last_date", "captured_on")
        ),
        optional("first_bar", "As in `History`.", pl.String),
        optional("pauses", "As in `History`.", pl.List(pl.List(pl.Int32))),
    ),
    key=("symbol", "symbol_date"),
    dated_by="symbol_date",
)


@builds(FETCH_DAYS, uses=[HISTORIES], yearly=True)
def fetch_days(inputs: Inputs) -> pl.DataFrame:
    first, last, is_prices = as_days("first_date"), as_days("last_date"), pl.col("dataset") == BARS.name
    days = (
        inputs[HISTORIES]
        .group_by(FETCH_DAYS.key)
        .agg(
            pl.min("first_bar"),  # It begins with its day.
            captured_on=day_of(pl.max("captured_at")).cast(pl.Int32),
            has_prices=is_prices.any(),
            first=pl.when(is_prices).then(first).min().fill_null(first.min()),
            last=pl.when(is_prices).then(last).max().fill_null(last.min()),
            first_date=first.min(),
            last_date=last.max(),
        )
    )
    pauses = _pauses(inputs[HISTORIES].filter(is_prices))
    return days.collect(engine="streaming").join(pauses, on=FETCH_DAYS.key, how="left")


def _pauses(bars: pl.LazyFrame) -> pl.DataFrame:
    """The `pauses` between the parts of each day's price files. Few files have more than one."""
    file = pl.struct("symbol", "captured_at", "raw_sha256").hash()
    parts = bars.select(*FETCH_DAYS.key, "first_date", "last_date", file=file).collect(engine="streaming")
    return (
        parts.filter(is_duplicated(parts["file"]))
        .sort("symbol_date", "file", "first_date")
        .with_columns(pauses=pl.concat_list(as_days("last_date").shift(), as_days("first_date")))
        .filter(continues(["symbol_date", "file"]))
        .group_by(FETCH_DAYS.key)
        .agg(pl.col("pauses").unique().sort())
    )
