from dataclasses import replace

import polars as pl

from pitdb.clock import calendar
from pitdb.contract.columns import SECURITY_ID, Column
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, Use, builds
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


COVERED_SPANS = replace(
    ACTION_COVERAGE,
    full_name="work.covered_spans",
    description="The spans of `action_coverage` that each year's files about single stocks give.",
    key=("security_id", "kind", "end_date"),
    dated_by="end_date",
)

_IS_MARKET_WIDE = pl.col("symbol") == EVERY_SYMBOL
_START = pl.col("start_date").fill_null(calendar.FIRST_DAY)


@builds(COVERED_SPANS, loads=COVERED_DAYS, uses=PLACING, yearly=True)
def covered_spans(inputs: Inputs) -> Load:
    """Each security's spans that end in the year, joined, so that an update reads no older file's row."""
    spans = inputs.load(COVERED_DAYS).with_columns(_START)
    spans = spans.reject(pl.col("start_date") > pl.col("end_date"), "the span ends before it starts")
    _, by_symbol = spans.split(_IS_MARKET_WIDE)
    placed = place(by_symbol, replace(inputs, tables=(ACTION_COVERAGE.name,)), "end_date")  # The name that a void has.
    return _merged(placed)


@builds(
    ACTION_COVERAGE,
    loads=COVERED_SPANS,
    uses=[
        Use(COVERED_DAYS, where=lambda _: _IS_MARKET_WIDE),
        Use(SYMBOL_HISTORY, columns=("security_id", "start_date", "end_date"), premise=True),
        TWINNED_DAYS,
    ],
)
def action_coverage(inputs: Inputs) -> Load:
    """Each security's covered spans. Those that overlap or touch become one, so a refetch moves only the last end."""
    market_wide = inputs[COVERED_DAYS].with_columns(_START).filter(pl.col("start_date") <= pl.col("end_date"))
    return _merged(
        Load(inputs[COVERED_SPANS].collect(), COVERED_SPANS.key, values=())
        .extend(_for_each_holder(market_wide.collect(engine="streaming"), inputs[SYMBOL_HISTORY].collect()))
        .extend(inputs[TWINNED_DAYS].collect().join(pl.DataFrame({"kind": ["split", "dividend"]}), how="cross"))
    )


def _merged(spans: Load) -> Load:
    return spans.then(_joined).merge(~pl.col("opens_run"), ("security_id", "kind"), ())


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
