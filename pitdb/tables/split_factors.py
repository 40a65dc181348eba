"""Which split-adjusted histories can be put back to the prices that traded."""

import polars as pl

from pitdb.clock import calendar
from pitdb.clock.instants import INSTANT, day_of
from pitdb.contract.columns import RAW_SHA256, SECURITY_ID, Column
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.prices import SPLIT_ADJUSTED_FILES
from pitdb.datasets.split_ratios import times_applied
from pitdb.identity.placing import PLACING, with_security_id
from pitdb.tables.action_coverage import ACTION_COVERAGE, with_coverage
from pitdb.tables.corporate_actions import CORPORATE_ACTIONS
from pitdb.tables.price_steps import ADJUSTED_JUMPS

HISTORY = ("raw_sha256", "captured_at", "security_id")

SPLIT_FACTORS = Table(
    "work.split_factors",
    "What a file's split-adjusted prices must be multiplied by to give those that traded.",
    columns=(
        RAW_SHA256,
        Column("captured_at", INSTANT, "When the file was captured."),
        SECURITY_ID,
        Column("start_date", pl.Date, "The first day that the factor applies to."),
        Column("end_date", pl.Date, "The last such day."),
        Column("factor", pl.Float64, "The product of the later splits and spin-offs."),
    ),
    key=(*HISTORY, "start_date"),
)


@builds(SPLIT_FACTORS, uses=[SPLIT_ADJUSTED_FILES, CORPORATE_ACTIONS, ACTION_COVERAGE, ADJUSTED_JUMPS, *PLACING])
def split_factors(inputs: Inputs) -> pl.LazyFrame:
    """A file was adjusted on some day from its last bar to its capture, which is only an upper bound.

    So the splits must be known up to the capture, and none may fall between the two.
    """
    files = (
        with_security_id(inputs[SPLIT_ADJUSTED_FILES].collect(), inputs, "last_date")
        .lazy()
        .group_by(HISTORY)
        .agg(pl.max("last_date"))
        .with_columns(fetched=calendar.trading_day_on_or_before(day_of(pl.col("captured_at"))))
        .sort("fetched")
    )
    covered = with_coverage(files, inputs[ACTION_COVERAGE], "split", "fetched").filter(
        pl.col("split_covered_since") <= pl.col("last_date")
    )
    actions = inputs[CORPORATE_ACTIONS].filter(pl.col("kind") != "dividend")
    splits = actions.group_by("security_id", "ex_date").agg(pl.col("value").product())
    since = (
        covered.join(splits, on="security_id")
        .filter(pl.col("ex_date").is_between("split_covered_since", "fetched", closed="right"))
        .with_columns(date=calendar.trading_day_on_or_after(pl.col("ex_date")))
        .join(inputs[ADJUSTED_JUMPS], on=ADJUSTED_JUMPS.key, how="left")
        .with_columns(pl.col("value") ** times_applied(pl.col("value"), pl.col("growth")))
    )
    in_doubt = since.filter(pl.col("ex_date") > pl.col("last_date"))
    latest_span = covered.with_columns(ex_date=pl.col("last_date") + pl.duration(days=1), value=1.0)
    return (
        pl.concat([since, latest_span], how="diagonal")
        .join(in_doubt, on=HISTORY, how="anti")
        .sort(*HISTORY, "ex_date")
        .select(
            *HISTORY,
            start_date=pl.col("ex_date").shift().over(HISTORY).fill_null(pl.col("split_covered_since")),
            end_date=pl.col("ex_date") - pl.duration(days=1),
            factor=pl.col("value").cum_prod(reverse=True).over(HISTORY),
        )
    )
