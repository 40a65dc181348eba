"""Answers of the kind "the latest period, as it stood": statements, series, and tables with a row a day."""

from collections.abc import Mapping, Sequence

import polars as pl
from polars import col

from pitdb.clock.instants import day_of
from pitdb.contract.ordering import join_latest, latest_periods
from pitdb.errors import UsageError
from pitdb.identity.predecessors import predecessors, with_inherited
from pitdb.reader.joining.question import AT, SUBJECT, Question, in_row_order
from pitdb.reader.split_basis import on_basis_of

_FLOW_PERIODS = ("Q", "FY", "TTM")
_FIGURE = ("item", "period", "period_end")
_BOOKKEEPING = {"available_rule", "superseded_at", "source", "raw_sha256"}
_OF_A_FIGURE = (SUBJECT, *_FIGURE, "value", "unit", "split_basis_date", "available_at", "superseded_at")


def statement_items(question: Question, *, on_one_basis: bool = False) -> pl.DataFrame:
    """Each item by itself, since one filing need not give them all."""
    items, period = question.named_items("item", "revenue"), question.period
    if period not in (None, "instant", *_FLOW_PERIODS):
        raise UsageError(f"period must be one of {', '.join(_FLOW_PERIODS)} or instant, not {period!r}.")
    is_wanted = col.item.is_in(items) & (col.period.is_in([period, "instant"]) if period else True)
    rows = _figures(question, is_wanted).select(pl.selectors.by_name(_OF_A_FIGURE, require_all=False)).collect()
    answers = []
    for item in items:
        if (own := rows.filter(item=item))["period"].n_unique() > 1 and not period:
            raise UsageError(f"{item} is a flow, so say over what: period='Q', 'FY' or 'TTM'.")
        found = _latest(question, own, "period_end")
        found = on_basis_of(question.stored, found, col(AT), cik=SUBJECT) if on_one_basis else found
        described = {name: f"{item}_{name}" for name in ("period_end", "available_at", "unit") if name in own.columns}
        answers.append(_shown(question, found, {"value": item} | described, "period_end"))
    return pl.concat(answers, how="horizontal").with_columns(
        pl.max_horizontal(f"{item}_{name}" for item in items).alias(name) for name in ("period_end", "available_at")
    )


def _figures(question: Question, is_wanted: pl.Expr) -> pl.LazyFrame:
    """The figures of the companies that are asked for, with those that a holding company has inherited."""
    if question.subject != "cik":
        return question.history().filter(is_wanted)
    ciks, links = question.asked[SUBJECT].unique().implode(), question.stored.history("issuer_history")
    earlier = predecessors(links).filter(col.successor.is_in(ciks)).collect()["cik"].implode()
    rows = question.stored.history(question.table).filter(is_wanted, col.cik.is_in(ciks) | col.cik.is_in(earlier))
    if len(earlier[0]):
        rows = with_inherited(rows, links, "period_end", _FIGURE if "superseded_at" in rows.collect_schema() else ())
    return rows.with_columns(col.cik.alias(SUBJECT))


def series(
    question: Question,
    *,
    name: str,
    example: str,
    period: str = "date",
    value: str = "value",
    where: pl.Expr | bool = True,
    described: Sequence[str] = (),
) -> pl.DataFrame:
    """A column for each series of a long table, with its latest observation in the vintage of the time."""
    items = question.named_items(name, example)
    rows = question.history().filter(col(name).is_in(items), where).collect()
    return pl.concat(
        (
            _shown(
                question,
                _latest(question, rows.filter(col(name) == item), period),
                {value: item} | {column: f"{item}_{column}" for column in (period, "available_at", *described)},
                period,
            )
            for item in items
        ),
        how="horizontal",
    )


def factor_returns(question: Question) -> pl.DataFrame:
    if question.period not in ("daily", "monthly"):
        held = question.stored.history(question.table).select(col.frequency.unique()).collect().to_series()
        if question.period or len(held) > 1:
            raise UsageError("Say which of the returns to join: period='daily' or 'monthly'.")
    is_wanted = col.frequency == question.period if question.period else True
    return series(question, name="factor", example="mkt_rf", where=is_wanted)


def option_volumes(question: Question) -> pl.DataFrame:
    """The totals of the latest chain. A volume is null where the chain gives none."""
    volumes = {side: col.volume.filter(col.option_type == side) for side in ("call", "put")}
    traded = {f"{side}_volume": pl.when(each.count() > 0).then(each.sum()) for side, each in volumes.items()}
    totals = {"contracts": pl.len().cast(pl.Int64), **traded}
    chains = question.history().group_by(SUBJECT, "date").agg(col.available_at.max(), **totals).collect()
    shown = {name: name for name in (*question.chosen(list(totals)), "date", "available_at")}
    return _shown(question, _latest(question, chains, "date"), shown, "date")


def latest_row(question: Question) -> pl.DataFrame:
    """The row about the latest day. Where a table's rows are events, the last to have become public."""
    table = question.stored.release.table(question.table)
    columns = [column.name for column in table.columns]
    period = table.dated_by if table.dated_by in table.key else "available_at"
    assert period
    if question.items:
        values = question.chosen(columns)
    else:
        values = [name for name in columns if name != question.subject and name not in _BOOKKEEPING]
    shown = {name: name for name in (*values, period, "available_at")}
    needed = dict.fromkeys([SUBJECT, *shown, *table.hindsight.values(), table.dated_by or period])
    found = _latest(question, question.history().select(list(needed)).collect(), period)
    return _shown(question, found, shown, table.dated_by or period, table.hindsight)


def _latest(question: Question, rows: pl.DataFrame, period: str) -> pl.DataFrame:
    return join_latest(question.asked, latest_periods(rows, [SUBJECT], period), AT, "available_at", by=SUBJECT)


def _shown(
    question: Question,
    found: pl.DataFrame,
    names: Mapping[str, str],
    age_from: str,
    hindsight: Mapping[str, str] | None = None,
) -> pl.DataFrame:
    current, hindsight = pl.lit(True), hindsight or {}
    if "superseded_at" in found.columns:
        current &= (col.superseded_at > col(AT)).fill_null(True)
    if question.max_age:
        current &= col(age_from).dt.date().dt.offset_by(question.max_age) >= day_of(col(AT))
    columns = (
        pl.when(current & (col(hindsight[name]) <= col(AT)) if name in hindsight else current)
        .then(col(name))
        .alias(shown_as)
        for name, shown_as in names.items()
    )
    return in_row_order(found.lazy(), *columns)
