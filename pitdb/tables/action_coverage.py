import polars as pl

from pitdb.clock import calendar
from pitdb.contract.columns import SECURITY_ID, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Rule, Table
from pitdb.datasets.prices import COVERED_DAYS
from pitdb.identity.placing import PLACING, place

ACTION_COVERAGE = Table(
    "meta.action_coverage",
    "The days on which some file would have shown a split or a dividend, had there been one. "
    "It describes the archive and not the market, so a snapshot does not hide it.",
    columns=(
        SECURITY_ID,
        Column("kind", pl.String, "`split` or `dividend`."),
        Column("start_date", pl.Date, "The first day; 1925-01-01 for a list that reaches back to the listing."),
        Column("end_date", pl.Date, "The last day."),
    ),
    key=("security_id", "kind", "start_date"),
    rules=(Rule("spans_run_forward", "No span ends before it starts.", pl.col("start_date") <= pl.col("end_date")),),
    may_shrink=True,
)


@builds(ACTION_COVERAGE, loads=COVERED_DAYS, uses=PLACING)
def action_coverage(inputs: Inputs) -> Load:
    """Each security's covered spans. Those that overlap or touch become one, so a refetch moves only the last end."""
    spans = (
        inputs.load(COVERED_DAYS)
        .with_columns(pl.col("start_date").fill_null(calendar.FIRST_DAY))
        .reject(pl.col("start_date") > pl.col("end_date"), "the span ends before it starts")
    )
    return place(spans, inputs, "end_date").then(_joined).merge(~pl.col("opens_run"), ("security_id", "kind"), ())


def _joined(spans: pl.DataFrame) -> pl.DataFrame:
    reached = pl.col("end_date").cum_max().shift().over("security_id", "kind")
    return (
        spans.sort(*ACTION_COVERAGE.key, "end_date")
        .with_columns(reached=reached)
        .with_columns(opens_run=(pl.col("start_date") > calendar.trading_days_after(pl.col("reached"))).fill_null(True))
        .with_columns(pl.col("end_date").max().over(pl.col("opens_run").cum_sum()))
    )


def with_coverage(rows: pl.LazyFrame, coverage: pl.LazyFrame, kind: str, day: str) -> pl.LazyFrame:
    """Adds `<kind>_covered_since`: the start of the span that holds the day, or null.

    Each security's rows must be in the order of `day`. A span with no end is open.
    """
    since, until = f"{kind}_covered_since", f"{kind}_covered_until"
    spans = (
        coverage.filter(pl.col("kind") == kind)
        .select("security_id", pl.col("start_date").alias(since), pl.col("end_date").alias(until))
        .sort(since)
    )
    return (
        rows.join_asof(spans, left_on=day, right_on=since, by="security_id", check_sortedness=False)
        .with_columns(pl.when(pl.col(until).is_null() | (pl.col(day) <= pl.col(until))).then(since).alias(since))
        .drop(until)
    )
