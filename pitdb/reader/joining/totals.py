"""Answers that add rows up: events over a window, and the holdings that stood."""

from collections.abc import Mapping

import polars as pl
from polars import col

from pitdb.clock.instants import day_of, start_of_day
from pitdb.contract.totals import with_totals
from pitdb.reader.joining.question import AT, SUBJECT, Question, in_row_order
from pitdb.tables.insider_trades import IS_IN_THE_MARKET
from pitdb.tables.institutional_holdings import IS_FLAGGED, first_day_with_all_reports

_WINDOW = "90d"


def insider_trades(question: Question) -> pl.DataFrame:
    is_buy, dollars = (
        col.transaction_code == "P",
        pl.when(col.price_status != "impossible").then(col.shares * col.price),
    )
    counts = {"buys": is_buy, "sells": ~is_buy}
    sums = {
        "shares_bought": col.shares * is_buy,
        "shares_sold": col.shares * ~is_buy,
        "value_bought": dollars * is_buy,
        "value_sold": dollars * ~is_buy,
    }
    return _over_a_window(question, question.history().filter(IS_IN_THE_MARKET), col.transaction_date, counts, sums)


def analyst_ratings(question: Question) -> pl.DataFrame:
    counts = {
        "ratings": col.new_grade.is_not_null(),
        "upgrades": col.action == "upgrade",
        "downgrades": col.action == "downgrade",
        "price_targets": col.price_target.is_not_null(),
    }
    return _over_a_window(question, question.history(), col.date, counts, {})


def congress_trades(question: Question) -> pl.DataFrame:
    counts = {
        "buys": col.transaction_type.str.contains("(?i)^purchase"),
        "sells": col.transaction_type.str.contains("(?i)^sale"),
    }
    return _over_a_window(question, question.history(), col.disclosure_date, counts, {})


def news(question: Question) -> pl.DataFrame:
    return _over_a_window(question, question.history(), day_of(col.published_at), {"articles": pl.lit(1)}, {})


def institutional_holdings(question: Question) -> pl.DataFrame:
    """The last quarter whose 13Fs were due. Null if no filing of it that is known names the stock."""
    next_quarter = col.period_end.dt.offset_by("1q").dt.month_end()
    due, next_due = (start_of_day(first_day_with_all_reports(end)) for end in (col.period_end, next_quarter))
    first, last = question.asked.select(first=day_of(col(AT).min()), last=day_of(col(AT).max())).row(0)
    in_reach = col.period_end.is_between(pl.lit(first, pl.Date).dt.offset_by("-6mo"), pl.lit(last, pl.Date))
    return _held(
        question,
        question.history().filter(in_reach, col.shares > 0),
        (pl.max_horizontal("available_at", due), pl.min_horizontal("superseded_at", next_due)),
        {"shares": col.shares * ~IS_FLAGGED, "value": col.value * ~IS_FLAGGED},
        "period_end",
    )


def fund_holdings(question: Question) -> pl.DataFrame:
    """Each fund's latest portfolio."""
    portfolio = ("fund", "source", "date")
    published = question.stored.history(question.table).group_by(portfolio).agg(at=col.available_at.min()).sort("date")
    replaced = published.select(*portfolio, replaced_at=col.at.cum_min(reverse=True).shift(-1).over("fund", "source"))
    span = col.available_at, pl.min_horizontal("superseded_at", "replaced_at")
    rows = question.history().join(replaced, on=portfolio)
    return _held(question, rows, span, {"shares": col.shares, "value": col.value}, "date")


def index_members(question: Question) -> pl.DataFrame:
    """For each index, whether the stock was in it. Null before the index's first known day."""
    indexes, answers = question.named_items("index_name", "sp500"), []
    for index in indexes:
        first = (
            question.stored.history(question.table)
            .filter(index_name=index)
            .select(col.available_at.min())
            .collect()
            .item()
        )
        spells = question.history().filter(index_name=index)
        found = with_totals(
            question.asked.lazy(), AT, spells, SUBJECT, (col.available_at, col.end_known_at), {"spells": pl.lit(1)}
        )
        is_known = (col(AT) >= first) & col(SUBJECT).is_not_null()
        answers.append(in_row_order(found, pl.when(is_known).then(col.spells.fill_null(0) > 0).alias(index)))
    return pl.concat(answers, how="horizontal")


def _over_a_window(
    question: Question, rows: pl.LazyFrame, day: pl.Expr, counts: Mapping[str, pl.Expr], sums: Mapping[str, pl.Expr]
) -> pl.DataFrame:
    """Totals of the rows whose day is within `max_age`. They are null, not zero, until the subject's first."""
    ends = [start_of_day(day.dt.offset_by(question.max_age or _WINDOW).dt.offset_by("1d"))]
    ends += [col.superseded_at] if "superseded_at" in rows.collect_schema() else []
    found = with_totals(
        question.asked.lazy(), AT, rows, SUBJECT, (col.available_at, pl.min_horizontal(ends)), {**counts, **sums}
    )
    return in_row_order(found.with_columns(col(list(counts)).cast(pl.Int64)), *question.chosen([*counts, *sums]))


def _held(
    question: Question, rows: pl.LazyFrame, span: tuple[pl.Expr, pl.Expr], sums: Mapping[str, pl.Expr], day: str
) -> pl.DataFrame:
    if question.max_age:
        span = (
            span[0],
            pl.min_horizontal(span[1], start_of_day(col(day).dt.offset_by(question.max_age).dt.offset_by("1d"))),
        )
    totals = {"holders": pl.lit(1), **sums, "days": col(day).cast(pl.Int32)}
    found = with_totals(question.asked.lazy(), AT, rows, SUBJECT, span, totals).with_columns(col.holders.cast(pl.Int64))
    shown: list[pl.Expr] = [pl.when(col.holders > 0).then(name) for name in question.chosen(["holders", *sums])]
    if day == "period_end":  # All the rows that count have the same.
        shown.append(pl.when(col.holders > 0).then(col.days / col.holders).cast(pl.Int32).cast(pl.Date).alias(day))
    return in_row_order(found, *shown)
