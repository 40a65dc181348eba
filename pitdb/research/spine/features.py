"""What was public before each report's cutoff. Every look-up is by the time at which its source came out."""

import polars as pl

from pitdb.contract.ordering import join_latest
from pitdb.contract.statuses import first_that_holds
from pitdb.research.spine.contract import FROM_THE_PANEL, PANEL_TIMES, REVISION_DAYS

CREDIT_SPREADS = ("BAA10Y", "BAMLH0A0HYM2")
"""Moody's Baa over Treasuries, and failing that the high-yield spread."""

_REPORT = ("security_id", "report_date")
_PANEL_EXPIRES = "45d"
_SPREAD_EXPIRES = "10d"
_PREVIOUS_REPORT_EXPIRES = "200d"
_SAME_PERIOD_DAYS = 20


def with_panel_features(reports: pl.LazyFrame, panel: pl.LazyFrame) -> pl.LazyFrame:
    known = panel.select("security_id", *FROM_THE_PANEL, *PANEL_TIMES, panel_at="available_at")
    return join_latest(reports, known, "cutoff_at", "panel_at", by="security_id", within=_PANEL_EXPIRES)


def with_previous_report(reports: pl.LazyFrame) -> pl.LazyFrame:
    known = reports.sort(_REPORT).select(
        "security_id", previous_sue="sue", previous_reaction_ret="reaction_ret", previous_report_at="reaction_at"
    )
    return join_latest(
        reports, known, "cutoff_at", "previous_report_at", by="security_id", within=_PREVIOUS_REPORT_EXPIRES
    )


def with_credit_spread(reports: pl.LazyFrame, series: pl.LazyFrame) -> pl.LazyFrame:
    for series_id in CREDIT_SPREADS:
        prints = (
            series.filter(pl.col("value").is_not_null(), series_id=series_id)
            .sort("available_at", "date")
            .filter(pl.col("date") == pl.col("date").cum_max())
            .select(pl.col("value").alias(series_id), pl.col("available_at").alias(f"{series_id}_at"))
        )
        reports = join_latest(reports, prints, "cutoff_at", f"{series_id}_at", by=None, within=_SPREAD_EXPIRES)
    return reports.with_columns(
        credit_spread=pl.coalesce(CREDIT_SPREADS),
        credit_spread_at=pl.coalesce(f"{series}_at" for series in CREDIT_SPREADS),
        credit_spread_series=first_that_holds({series: pl.col(series).is_not_null() for series in CREDIT_SPREADS}),
    )


def with_estimate_revision(reports: pl.LazyFrame, estimates: pl.LazyFrame, actions: pl.LazyFrame) -> pl.LazyFrame:
    """Adds the estimate's change between two captures of one vendor. Its later account would be look-ahead bias."""
    captures = estimates.filter(item="eps", period="Q").select(
        "security_id", "source", "mean", "available_at", estimated_period="period_end"
    )
    is_older = pl.col("available_at") <= pl.col("cutoff_at").dt.offset_by(f"-{REVISION_DAYS}d")
    pairs = (
        reports.select(*_REPORT, "period_end", "cutoff_at")
        .join(captures, on="security_id")
        .filter((pl.col("estimated_period") - pl.col("period_end")).dt.total_days().abs() <= _SAME_PERIOD_DAYS)
        .filter(pl.col("available_at") <= pl.col("cutoff_at"))
        .sort("available_at", "estimated_period")
        .group_by(*_REPORT, "source")
        .agg(
            old=pl.col("mean").filter(is_older).last(),
            old_at=pl.col("available_at").filter(is_older).last(),
            new=pl.last("mean"),
            new_at=pl.last("available_at"),
        )
        .filter(pl.col("old") != 0)
    )
    splits = actions.filter(kind="split").select("security_id", split_at="available_at")
    across_a_split = pairs.join(splits, on="security_id").filter(pl.col("split_at").is_between("old_at", "new_at"))
    revisions = (
        pairs.join(across_a_split, on=[*_REPORT, "source"], how="anti")
        .sort("new_at", "source")
        .unique(_REPORT, keep="last")
        .select(
            *_REPORT,
            estimate_revision=(pl.col("new") - pl.col("old")) / pl.col("old").abs(),
            estimate_revision_at="new_at",
        )
    )
    return reports.join(revisions, on=_REPORT, how="left")
