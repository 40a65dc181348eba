"""Puts a vendor's per-share figures back on the split basis of the day on which they were announced."""

import polars as pl
from polars import col

from pitdb.clock.instants import day_of
from pitdb.contract.statuses import first_that_holds
from pitdb.datasets.split_ratios import log_size

_SPAN = ("security_id", "report_date", "_captured_on")
_FILE = ["security_id", "raw_sha256", "captured_at"]
_DECIMALS = 4
_A_YEAR = 4
_SMALLEST_TELLING_LOG_SIZE = 0.6


def as_announced(rows: pl.DataFrame, splits: pl.DataFrame, coverage: pl.DataFrame) -> pl.DataFrame:
    """The rows with later splits undone, and their `eps_basis`. `splits` has `ex_date` and `value`."""
    rows = rows.with_columns(_captured_on=day_of(col.captured_at))
    spans = rows.select(_SPAN).unique()
    first, last = pl.min_horizontal(_SPAN[1:]), pl.max_horizontal(_SPAN[1:])
    between = spans.join(splits, on="security_id").filter(col.ex_date.is_between(first, last, closed="right"))
    # An estimate captured before the report still lacks the splits in between.
    direction = pl.when(col._captured_on > col.report_date).then(1).otherwise(-1)
    factors = between.group_by(_SPAN).agg(split_factor=(col.value**direction).sort().product())
    covered = (
        spans.join(coverage, on="security_id")
        .filter((col.start_date <= first).fill_null(True), col.end_date >= last)
        .select(_SPAN)
        .unique()
        .with_columns(_covered=True)
    )
    for found in (factors, covered):
        rows = rows.join(found, on=_SPAN, how="left", maintain_order="left")
    return (
        rows.with_columns(col.split_factor.fill_null(1))
        .with_columns(
            col("eps_actual", "eps_estimate") * col.split_factor,
            eps_basis=first_that_holds({"as_announced": col._covered | (first == last)}, otherwise="unverified"),
        )
        .with_columns(col("eps_actual", "eps_estimate").round(_DECIMALS))
        .drop("_captured_on", "_covered")
    )


def checked_against_filings(rows: pl.DataFrame, splits: pl.DataFrame, filed: pl.DataFrame) -> pl.DataFrame:
    """Takes a split off again from the reports that the vendor had not adjusted for it.

    GE split 1 for 8 in 2021, and Alpha Vantage goes from 0.32 to 3.68 in 2016. Such a step in the vendor's own
    series counts if the EPS that was `filed` before it is nearer without that split.
    """
    is_adjusted = (log_size(col.split_factor) > _SMALLEST_TELLING_LOG_SIZE).any().over(_FILE)
    series = (
        rows.filter(is_adjusted, col.eps_actual != 0)
        .join(filed, on=["cik", "period_end"], how="left")
        .sort(*_FILE, "report_date", "eps_actual")
        .with_columns(
            level=(col.eps_actual / col.split_factor).abs().log(), excess=(col.eps_actual / col.filed_eps).log()
        )
        .select(
            *_FILE,
            "report_date",
            step=-col.level.diff(-1).over(_FILE),
            shift=(_median_of(col.level.shift(-_A_YEAR), _A_YEAR) - _median_of(col.level, _A_YEAR)).over(_FILE),
            excess=_median_of(pl.when(col.excess.is_finite()).then("excess"), 2 * _A_YEAR).over(_FILE),
        )
    )
    # The vendor left out every split from some day on.
    left_out = (
        series.join(splits, on="security_id")
        .filter(col.ex_date.is_between("report_date", day_of(col.captured_at), closed="right"))
        .sort("ex_date")
        .with_columns(missed=col.value.cum_prod(reverse=True).over(*_FILE, "report_date"))
    )
    size = col.missed.log()
    steps = left_out.filter(
        size.abs() > _SMALLEST_TELLING_LOG_SIZE,
        (col.shift + size).abs() < size.abs() / 3,
        col.step / size < -0.5,
        (col.excess - size).abs() < size.abs() / 3,
    )
    last = steps.sort((col.step + size).abs(), "report_date", "ex_date").unique(_FILE, keep="first")
    joined = rows.join(
        last.select(*_FILE, "missed", missed_until="report_date"), on=_FILE, how="left", maintain_order="left"
    )
    missed = pl.when(col.report_date <= col.missed_until).then("missed").otherwise(1.0)
    actual, estimate = col.eps_actual / missed, col.eps_estimate / missed
    # At the step, the vendor's estimate can be on the other basis.
    was_adjusted = (
        (col.eps_estimate / actual > 0)
        & (log_size(col.eps_estimate / actual) < log_size(estimate / actual) / 3)
        & (col.report_date == col.missed_until)
    )
    return joined.with_columns(
        actual.round(_DECIMALS), pl.when(was_adjusted).then("eps_estimate").otherwise(estimate).round(_DECIMALS)
    ).select(rows.columns)


def _median_of(values: pl.Expr, reports: int) -> pl.Expr:
    return values.rolling_median(reports, min_samples=1)
