"""One history for each observation, from files with vintages and files without."""

import polars as pl

from pitdb.clock.availability import (
    as_dated,
    at_capture,
    at_end_of_next_trading_day,
    at_release,
    by_capture_at_latest,
    either,
)
from pitdb.clock.instants import at_time, end_of_day
from pitdb.contract.columns import VERSION_COLUMNS, Column
from pitdb.contract.load import Load, supersede
from pitdb.contract.step import Inputs, builds
from pitdb.contract.table import Table
from pitdb.datasets.economy import OBSERVATIONS
from pitdb.tables.shared.downloads import with_outdated

_KEY = OBSERVATIONS.key
_HAS_VINTAGE = pl.col("vintage_date").is_not_null()
# A new base year moves a whole index by one factor of over 10%, and a revision does not.
_REVISED_BY_AT_MOST = 1.05
_FEWEST_TO_TELL = 6
_LEAST_LOG10_REBASING = 0.04

ECONOMIC_SERIES = Table(
    "market.economic_series",
    "Economic data, yields and credit spreads, with a version for each revision.",
    columns=(
        Column("series_id", pl.String, "FRED's id, such as `GDP`."),
        Column("date", pl.Date, "The day, or the first day of the month or quarter."),
        Column("value", pl.Float64, "In the series' own unit; null in a version that withdraws it.", nullable=True),
        *VERSION_COLUMNS,
    ),
    key=(*_KEY, "available_at"),
    measures="date",
)


@builds(ECONOMIC_SERIES, loads=OBSERVATIONS)
def economic_series(inputs: Inputs) -> Load:
    vintage = pl.col("vintage_date")
    released = by_capture_at_latest(at_release(vintage, at_time(vintage, pl.col("release_time"))))
    versions = (
        inputs.load(OBSERVATIONS)
        .reject(vintage < pl.col("date"), "it is a forecast: its vintage is earlier than its date")
        .with_columns(either(_HAS_VINTAGE, released, at_capture()))
        .then(with_outdated, ["series_id"])
        .then(_in_order_of_publication)
        .merge(~_HAS_VINTAGE & (pl.col("is_outdated") | _is_covered_by_a_vintage()), values=["value"])
        .then(_lag_market_rates)
        .reject(pl.col("value").cum_count().over(_KEY) == 0, "the series has no value for that date")
        .revised(_KEY, ["value"])
    )
    return versions.extend(_left_in_old_units(versions.rows)).then(supersede, _KEY)


def _left_in_old_units(versions: pl.DataFrame) -> pl.DataFrame:
    """A withdrawal of each value that a change of unit did not reach, as when the later download is shorter."""
    value, ratio = pl.col("value"), pl.col("ratio")
    old = versions.select(*_KEY, available_at="superseded_at", old_value="value")
    changes = versions.join(old, on=[*_KEY, "available_at"]).with_columns(ratio=value / pl.col("old_value"))
    is_uniform = ratio.max() / ratio.min() < _REVISED_BY_AT_MOST
    powers = ratio.median().log10().abs()
    is_thousands = (powers > 2) & ((powers / 3 - (powers / 3).round()).abs() < 0.01)
    rebasings = (
        changes.filter(ratio > 0, ratio.is_finite())
        .sort("date")
        .group_by("series_id", "available_at")
        .agg(
            pl.first("available_rule", "source", "raw_sha256"),
            is_rebased=is_uniform & (is_thousands | ((pl.len() >= _FEWEST_TO_TELL) & (powers > _LEAST_LOG10_REBASING))),
        )
        .filter("is_rebased")
    )
    standing = rebasings.join(versions.drop_nulls("value"), on="series_id", suffix="_old").filter(
        pl.col("available_at_old") < pl.col("available_at"),
        (pl.col("superseded_at") > pl.col("available_at")).fill_null(True),
    )
    first = standing.sort("available_at").unique([*_KEY, "available_at_old"], keep="first")
    return first.select(*_KEY, "available_at", "available_rule", "source", "raw_sha256")


def _in_order_of_publication(rows: pl.DataFrame) -> pl.DataFrame:
    return rows.sort(*_KEY, "available_at", ~_HAS_VINTAGE, "captured_at", "raw_sha256", maintain_order=True)


def _is_covered_by_a_vintage() -> pl.Expr:
    """Vintages have the last word on the time that they span: a download can lag a release by an hour."""
    through = pl.when(_HAS_VINTAGE).then(pl.min_horizontal(end_of_day(pl.col("current_through")), "captured_at"))
    return pl.col("available_at") <= through.cum_max().forward_fill().over(_KEY)


def _lag_market_rates(rows: pl.DataFrame) -> pl.DataFrame:
    """The market saw a day's rate whenever we did. A later change to it keeps its own date."""
    lagged = at_end_of_next_trading_day(pl.col("date"))
    is_first = pl.col("available_at") == pl.min("available_at").over(_KEY)
    applies = pl.col("is_market_rate") & lagged.at.is_not_null() & (is_first | (pl.col("available_at") < lagged.at))
    return rows.with_columns(either(applies, lagged, as_dated()))
