"""Puts a vendor's per-share figures back on the split basis of the day on which they were announced."""

import polars as pl

from pitdb.clock.instants import day_of
from pitdb.contract.statuses import first_that_holds

_SPAN = ("security_id", "report_date", "_captured_on")
_DECIMALS = 4


def as_announced(
    rows: pl.DataFrame, splits: pl.DataFrame, coverage: pl.DataFrame, breaks: pl.DataFrame
) -> pl.DataFrame:
    """The rows with their EPS as announced, and `eps_basis`, which says how sure that is.

    `splits` has `ex_date` and `value`, `coverage` has spans, and `breaks` has the `date` of each price break.
    """
    rows = rows.with_columns(_captured_on=day_of(pl.col("captured_at")))
    spans = rows.select(_SPAN).unique()
    first, last = pl.min_horizontal(_SPAN[1:]), pl.max_horizontal(_SPAN[1:])

    def inside(events: pl.DataFrame, day: str) -> pl.DataFrame:
        return spans.join(events, on="security_id").filter(pl.col(day).is_between(first, last, closed="right"))

    # An estimate captured before the report still lacks the splits in between.
    direction = pl.when(pl.col("_captured_on") > pl.col("report_date")).then(1).otherwise(-1)
    factors = inside(splits, "ex_date").group_by(_SPAN).agg(_factor=(pl.col("value") ** direction).sort().product())
    broken = inside(breaks, "date").select(_SPAN).unique().with_columns(_broken=True)
    covered = (
        spans.join(coverage, on="security_id")
        .filter((pl.col("start_date") <= first).fill_null(True), pl.col("end_date") >= last)
        .select(_SPAN)
        .unique()
        .with_columns(_covered=True)
    )
    for found in (factors, broken, covered):
        rows = rows.join(found, on=_SPAN, how="left", maintain_order="left")
    factor = pl.when(pl.col("_broken").is_null()).then(pl.col("_factor").fill_null(1))
    bases = {"unknown": pl.col("_broken"), "as_announced": pl.col("_covered") | (first == last)}
    return rows.with_columns(
        (pl.col("eps_actual", "eps_estimate") * factor).round(_DECIMALS),
        eps_basis=first_that_holds(bases, otherwise="unverified"),
    ).drop("_captured_on", "_factor", "_broken", "_covered")
