"""For each security or company, the moments at which "the latest period, as it stands" changed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from pitdb.errors import UsageError, suggest
from pitdb.store.releases import ReleasedTable

_FLOW_PERIODS = ("Q", "FY", "TTM")
_BOOKKEEPING = {"available_rule", "superseded_at", "source", "raw_sha256"}


@dataclass(frozen=True)
class Timeline:
    changes: pl.DataFrame
    age_from: str
    shown: Mapping[str, str]
    """The columns to hand to the user, and their new names."""
    hindsight: Mapping[str, str] = field(default_factory=dict)


def statement_timelines(
    everyone: pl.LazyFrame, history: pl.LazyFrame, subject: str, items: Sequence[str] | None, period: str | None
) -> list[Timeline]:
    """A timeline for each item, since one filing need not give them all."""
    if not items:
        raise UsageError("Say which items to join, such as items=['revenue'].")
    if period not in (None, "instant", *_FLOW_PERIODS):
        raise UsageError(f"period must be one of {', '.join(_FLOW_PERIODS)} or instant, not {period!r}.")
    wanted = history.filter(pl.col("item").is_in(items))
    if period:
        wanted = wanted.filter(pl.col("period").is_in([period, "instant"]))
    kept = [
        subject,
        "item",
        "period",
        "period_end",
        "value",
        "unit",
        "split_basis_date",
        "available_at",
        "superseded_at",
    ]
    rows = wanted.select(pl.selectors.by_name(kept, require_all=False)).collect()
    timelines = []
    for item in dict.fromkeys(items):
        own = rows.filter(item=item)
        if own.is_empty():
            _require_known_item(everyone, item)
        if own["period"].n_unique() > 1 and not period:
            raise UsageError(f"{item} is a flow, so say over what: period='Q', 'FY' or 'TTM'.")
        shown = {"value": item} | {name: f"{item}_{name}" for name in ("period_end", "available_at", "unit")}
        shown = {old: new for old, new in shown.items() if old in own.columns}
        changes = _latest_changes(own.drop("item", "period"), subject, "period_end")
        timelines.append(Timeline(changes, "period_end", shown))
    return timelines


def table_timeline(
    history: pl.LazyFrame, table: ReleasedTable, name: str, subject: str, items: Sequence[str] | None
) -> Timeline:
    columns = [column.name for column in table.columns]
    period = table.dated_by if table.dated_by in table.key else "available_at"
    if extra := [column for column in table.key if column not in (subject, period, "available_at")]:
        raise UsageError(f"{name} has several rows a day, by {', '.join(extra)}. Use a snapshot's SQL instead.")
    for item in set(items or ()) - set(columns):
        raise UsageError(f"{name} has no column {item!r}.{suggest(item, columns)}")
    assert period
    values = items or [column for column in columns if column != subject and column not in _BOOKKEEPING]
    shown = {column: column for column in (*values, period, "available_at")}
    needed = {subject, *shown, *table.hindsight.values()}
    rows = history.select(column for column in columns if column in needed).collect()
    return Timeline(_latest_changes(rows, subject, period), period, shown, table.hindsight)


def _latest_changes(rows: pl.DataFrame, subject: str, period: str) -> pl.DataFrame:
    """Drops news about older periods, such as a restatement of last year."""
    ordered = rows.sort(*dict.fromkeys((subject, "available_at", period)), maintain_order=True)
    return ordered.filter(pl.col(period) == pl.col(period).cum_max().over(subject))


def _require_known_item(everyone: pl.LazyFrame, item: str) -> None:
    known = everyone.select(pl.col("item").unique()).collect().to_series().to_list()
    if item not in known:
        raise UsageError(f"No company in this release has an item {item!r}.{suggest(item, known)}")
