"""Which answer each table gives."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import partial

import polars as pl

from pitdb.errors import UsageError
from pitdb.reader.joining import coming, tagged_facts, timelines, totals
from pitdb.reader.joining.question import AT, Question, as_duration
from pitdb.reader.joining.subjects import subjects_of
from pitdb.reader.joining.times import Bell, instants
from pitdb.reader.split_basis import Basis, wants_splits
from pitdb.reader.stored import Stored

_WAS_RELEASED_HERE = pl.col("actual").is_not_null() & (pl.col("country") == "US").fill_null(True)
_ANSWERS: dict[str, Callable[[Question], pl.DataFrame]] = {
    **dict.fromkeys(("fundamentals", "original_filings", "vendor_statements"), timelines.statement_items),
    "economic_series": partial(timelines.series, name="series_id", example="GDP"),
    "economic_releases": partial(
        timelines.series, name="event", example="CPI", value="actual", where=_WAS_RELEASED_HERE
    ),
    "monthly_sentiment": partial(timelines.series, name="measure", example="buy", period="month"),
    "class_shares": partial(timelines.series, name="share_class", example="A", value="shares"),
    "facility_short_volume": partial(
        timelines.series, name="facility", example="FNSQ", value="short_volume", described=("total_volume",)
    ),
    "xbrl_facts": tagged_facts.xbrl_facts,
    "option_quotes": timelines.option_volumes,
    "factor_returns": timelines.factor_returns,
    "analyst_estimates": coming.analyst_estimates,
    "earnings_calendar": coming.earnings_calendar,
    "analyst_ratings": totals.analyst_ratings,
    "congress_trades": totals.congress_trades,
    "fund_holdings": totals.fund_holdings,
    "index_members": totals.index_members,
    "insider_trades": totals.insider_trades,
    "institutional_holdings": totals.institutional_holdings,
    "news": totals.news,
}
"""Any other table gives its latest row."""

_BY_COMPANY = {"class_shares"}
"""A class that does not trade has no security."""


def join_as_of(
    stored: Stored,
    rows: pl.DataFrame,
    table: str,
    *,
    at: str,
    items: Sequence[str] | None,
    period: str | None,
    max_age: timedelta | str | None,
    time: Bell | None,
    adjust: Basis,
) -> pl.DataFrame:
    """Only the new columns, in the order of `rows`."""
    described, name = stored.release.table(table), table.lower().rpartition(".")[2]
    columns = [column.name for column in described.columns]
    subjects = ("cik",) if name in _BY_COMPANY else ("security_id", "cik")
    subject = next((column for column in subjects if column in columns), None)
    if "available_at" not in columns or described.schema == "archive":
        raise UsageError(f"{name} has no dated rows by security or company, so it cannot be joined.")
    answer = _ANSWERS.get(name, timelines.latest_row)
    if wants_splits(adjust):
        if "split_basis_date" not in columns or name not in _ANSWERS:
            raise UsageError(f"adjust='split' is for fundamentals and original_filings, not for {name}.")
        answer = partial(timelines.statement_items, on_one_basis=True)
    timed = rows.with_columns(instants(stored, rows, at, time).alias(AT))
    asked = subjects_of(stored, timed, subject, of_filings=subject == "cik" or name == "earnings")
    joined = answer(Question(stored, name, subject, asked, items, period, as_duration(max_age)))
    return joined.rename({column: f"{column}_{name}" for column in joined.columns if column in rows.columns})
