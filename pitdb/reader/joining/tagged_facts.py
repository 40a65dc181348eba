"""The answer of `xbrl_facts`: each concept's latest period, as the latest filing tagged it."""

import polars as pl
from polars import col

from pitdb.errors import UsageError
from pitdb.reader.joining import timelines
from pitdb.reader.joining.question import Question
from pitdb.tables.statements.periods import IS_QUARTER, IS_YEAR

_IS_BALANCE = col.period_start.is_null()
_LENGTHS = {None: _IS_BALANCE, "instant": _IS_BALANCE, "Q": IS_QUARTER, "FY": IS_YEAR}


def xbrl_facts(question: Question) -> pl.DataFrame:
    """Where a filer gives one period two values at once, as in two currencies, the answer is refused."""
    if question.period not in _LENGTHS:
        raise UsageError(f"period must be Q, FY or instant, not {question.period!r}. For more, join fundamentals.")
    facts = question.history().filter(col.concept.is_in(question.named_items("concept", "Assets")))
    if not question.period:
        for concept in facts.filter(~_IS_BALANCE).select("concept").head(1).collect().to_series():
            raise UsageError(f"{concept} is a flow, so say over what: period='Q' or 'FY'.")
    is_wanted = _IS_BALANCE | _LENGTHS[question.period]
    at_once = facts.filter(is_wanted).group_by("cik", "concept", "period_end", "available_at")
    doubled = at_once.agg(col.value.n_unique()).filter(col.value > 1).sort("cik", "concept", "period_end")
    for cik, concept, end, *_ in doubled.head(1).collect().iter_rows():
        raise UsageError(f"CIK {cik} gave {concept} several values for {end}. Leave it out, or join fundamentals.")
    return timelines.series(
        question, name="concept", example="Assets", period="period_end", where=is_wanted, described=("unit",)
    )
