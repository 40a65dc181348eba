"""Makes one report of the rows that vendors and their captures give for it."""

from functools import partial

import polars as pl

from pitdb.clock import calendar
from pitdb.clock.instants import day_of
from pitdb.contract.load import Load
from pitdb.tables.earnings.filed import LONGEST_REPORTING_LAG

SAME_REPORT = "20d"
"""Dates this close are one report. So are period ends, which vendors move to the end of a month."""

_SOURCES = ("alphavantage", "fmp", "finnhub")
_DAY = pl.col("report_date")
_REPORT = ("security_id", "_report")
_CHOSEN = ("report_date", "accession", "accepted_at", "filed_at")


def one_per_report(rows: Load, eight_ks: pl.DataFrame, periods: pl.DataFrame) -> Load:
    """Leaves the best-ranked vendor's rows, all with the report's one date. Vendors define EPS differently."""
    rank = pl.col("source").replace_strict(_SOURCES, range(len(_SOURCES)), default=len(_SOURCES))
    return (
        rows.then(_with_filed_period, periods)
        .reject(pl.col("period_end") >= _DAY, "the report date is a placeholder: it is not after the period's end")
        .then(_with_8k, eight_ks)
        .with_columns(_rank=rank)
        .then(_agreed)
        .merge(pl.col("_rank") > pl.col("_rank").min().over(_REPORT), _REPORT, ["eps_actual"])
    )


def _with_filed_period(rows: pl.DataFrame, periods: pl.DataFrame) -> pl.DataFrame:
    ends = periods.select("cik", "filed_period", statement_on=day_of(pl.col("statement_at"))).sort("filed_period")
    rows = rows.with_columns(_given=pl.coalesce("period_end", _DAY)).sort("_given", maintain_order=True)
    look_up = partial(rows.join_asof, ends, left_on="_given", right_on="filed_period", by="cik", check_sortedness=False)
    nearest = look_up(strategy="nearest", tolerance=SAME_REPORT)["filed_period"]
    latest = look_up(allow_exact_matches=False)
    # Without a period, it is the last one that ended, provided that its statements were not out long before.
    is_news = (pl.col("statement_on").dt.offset_by(SAME_REPORT) >= _DAY) & (
        pl.col("filed_period") + LONGEST_REPORTING_LAG >= _DAY
    )
    given = pl.col("period_end")
    return latest.with_columns(
        period_end=pl.when(given.is_null())
        .then(pl.when(is_news).then("filed_period"))
        .when(given == _DAY)
        .then(given)
        .otherwise(pl.coalesce(pl.lit(nearest), given))
    ).drop("_given", "filed_period", "statement_on")


def _with_8k(rows: pl.DataFrame, eight_ks: pl.DataFrame) -> pl.DataFrame:
    """Adds the first 8-K within a trading day. One from the day before proves that the news was out by then."""
    around = pl.date_ranges(calendar.trading_days_before(_DAY), calendar.trading_days_after(_DAY))
    days = rows.select(_DAY.unique()).with_columns(filed_on=around).explode("filed_on")
    matches = (
        eight_ks.select("cik", "accession", "accepted_at", "filed_at", "filed_on")
        .join(days, on="filed_on")
        .join(rows, on=["cik", "report_date"], how="semi")
        .sort("cik", "report_date", pl.col("filed_on") != _DAY, "filed_at", "accession")
        .unique(["cik", "report_date"], keep="first", maintain_order=True)
    )
    earlier = (pl.col("filed_on") < _DAY) & (pl.col("filed_on") > pl.col("period_end")).fill_null(True)
    matched = rows.join(matches, on=["cik", "report_date"], how="left", maintain_order="left")
    return matched.with_columns(
        report_date=pl.when(earlier).then("filed_on").otherwise(_DAY),
        timing=pl.when(earlier).then(None).otherwise("timing"),
    ).drop("filed_on")


def _agreed(rows: pl.DataFrame) -> pl.DataFrame:
    """Each report's one date: that which an 8-K bears out, else that of the best vendor's newest capture."""
    by_date = rows.sort("security_id", "report_date", maintain_order=True)
    follows = (pl.col("security_id") == pl.col("security_id").shift()) & (
        (_DAY.shift().dt.offset_by(SAME_REPORT) >= _DAY) | (pl.col("period_end") == pl.col("period_end").shift())
    )
    ranked = by_date.with_columns(_report=(~follows.fill_null(False)).cum_sum()).sort(
        "_report",
        pl.col("accession").is_null(),
        "_rank",
        -pl.col("captured_at").dt.epoch(),
        "raw_sha256",
        maintain_order=True,
    )
    on_that_day = _DAY.first() == _DAY
    return ranked.with_columns(
        pl.col(_CHOSEN).first().over("_report"),
        period_end=pl.col("period_end").filter(pl.col("period_end") < _DAY.first()).first().over("_report"),
        timing=pl.col("timing").filter(on_that_day).drop_nulls().first().over("_report"),
    )
