import polars as pl

from pitdb.clock import calendar
from pitdb.contract.columns import SECURITY_ID, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Rule, Table
from pitdb.datasets.prices import COVERED_DAYS, EVERY_SYMBOL
from pitdb.identity.contracts import SYMBOL_HISTORY
from pitdb.identity.placing import PLACING, place
from pitdb.tables.implied_actions import TWINNED_DAYS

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


@builds(ACTION_COVERAGE, loads=COVERED_DAYS, uses=[*PLACING, TWINNED_DAYS])
def action_coverage(inputs: Inputs) -> Load:
    """Each security's covered spans. Those that overlap or touch become one, so a refetch moves only the last end."""
    spans = (
        inputs.load(COVERED_DAYS)
        .with_columns(pl.col("start_date").fill_null(calendar.FIRST_DAY))
        .reject(pl.col("start_date") > pl.col("end_date"), "the span ends before it starts")
    )
    is_market_wide = pl.col("symbol") == EVERY_SYMBOL
    _, by_symbol = spans.split(is_market_wide)
    kinds = pl.DataFrame({"kind": ["split", "dividend"]})
    placed = (
        place(by_symbol, inputs, "end_date")
        .extend(_for_each_holder(spans.rows.filter(is_market_wide), inputs[SYMBOL_HISTORY].collect()))
        .extend(inputs[TWINNED_DAYS].collect().join(kinds, how="cross"))
    )
    return placed.then(_joined).merge(~pl.col("opens_run"), ("security_id", "kind"), ())


def _for_each_holder(spans: pl.DataFrame, symbol_history: pl.DataFrame) -> pl.DataFrame:
    """A list of the whole market covers a security on the days on which its symbol is known."""
    whole = _joined(spans.with_columns(security_id=0)).filter("opens_run").select("kind", "start_date", "end_date")
    return (
        whole.join(symbol_history, how="cross", suffix="_held")
        .select(
            "security_id",
            "kind",
            pl.max_horizontal("start_date", "start_date_held"),
            pl.min_horizontal("end_date", "end_date_held"),
        )
        .filter(pl.col("start_date") <= pl.col("end_date"))
    )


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
