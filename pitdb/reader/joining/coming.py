"""Answers that look ahead as the market did: the consensus for the coming period, and the next report's day."""

from collections.abc import Sequence

import polars as pl
from polars import col

from pitdb.clock.instants import day_of
from pitdb.contract.ordering import join_latest, latest_periods
from pitdb.errors import UsageError
from pitdb.reader.joining.question import AT, ROW, SUBJECT, Question, in_row_order

_DAY = day_of(col(AT))
_LONGEST_WAIT_FOR_A_REPORT = "100d"
# Vendors move a period's end to the nearest end of a month.
_SAME_PERIOD = pl.duration(days=20)
_SCHEDULED = ("report_date", "period_end", "timing", "eps_estimate", "revenue_estimate", "available_at")


def analyst_estimates(question: Question) -> pl.DataFrame:
    """The first period that had not been reported. For a stock with no recent report, the first that had not ended."""
    if (period := question.period or "Q") not in ("Q", "FY"):
        raise UsageError(f"period must be Q or FY, not {period!r}.")
    reports = question.stored.history("earnings").select(
        col.security_id.alias(SUBJECT), reported="period_end", available_at="available_at"
    )
    reports = latest_periods(reports.drop_nulls(), [SUBJECT], "reported").rename({"available_at": "reported_at"})
    asked = join_latest(question.asked.lazy(), reports, AT, "reported_at", by=SUBJECT)
    is_awaited = (col.period_end > col.reported + _SAME_PERIOD) & (
        col.period_end.dt.offset_by(_LONGEST_WAIT_FOR_A_REPORT) >= _DAY
    )
    follows_a_report = col.reported.dt.offset_by("7mo") >= _DAY
    is_coming = pl.when(follows_a_report).then(is_awaited).otherwise(col.period_end >= _DAY)
    answers = []
    for item in question.named_items("item", "eps") if question.items else ["eps", "revenue"]:
        rows = question.history().filter(item=item, period=period)
        found = _first_coming(question, asked, rows, ["period_end"], is_coming)
        described = (
            col(name).alias(f"{item}_{name}") for name in ("low", "high", "analysts", "period_end", "available_at")
        )
        answers.append(in_row_order(found, col("mean").alias(item), *described))
    return pl.concat(answers, how="horizontal")


def earnings_calendar(question: Question) -> pl.DataFrame:
    found = _first_coming(
        question, question.asked.lazy(), question.history(), ["report_date", "source"], col.report_date >= _DAY
    )
    return in_row_order(found, *dict.fromkeys([*question.chosen(_SCHEDULED), "report_date", "available_at"]))


def _first_coming(
    question: Question, asked: pl.LazyFrame, rows: pl.LazyFrame, key: Sequence[str], is_coming: pl.Expr
) -> pl.LazyFrame:
    """For each row asked, the standing version of the first key that is still to come. The key begins with a day."""
    rows, by = rows.collect().lazy(), [SUBJECT, *key]
    # Each key is offered only to the years in which it can be the answer.
    last_year = col(key[0]).first().dt.offset_by(_LONGEST_WAIT_FOR_A_REPORT).dt.year()
    keys = rows.group_by(by).agg(first=day_of(col.available_at.min()).dt.year(), last=last_year)
    offered = keys.select(*by, year=pl.int_ranges("first", col("last") + 1, dtype=pl.Int32)).explode("year")
    candidates = asked.with_columns(year=_DAY.dt.year()).join(offered, on=[SUBJECT, "year"]).filter(is_coming)
    versions = join_latest(candidates, rows, AT, "available_at", by=by)
    is_fresh = day_of(col.available_at).dt.offset_by(question.max_age) >= _DAY if question.max_age else True
    standing = versions.drop_nulls("available_at").filter((col.superseded_at > col(AT)).fill_null(True), is_fresh)
    first = standing.sort(key[0], -col.available_at.dt.epoch(), *key[1:]).unique(ROW, keep="first")
    return question.asked.lazy().select(ROW).join(first, on=ROW, how="left")
