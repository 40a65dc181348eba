"""Who was in an index on each day, from spells, logs of changes and dated lists."""

from dataclasses import replace

import polars as pl
from polars import col

from pitdb.clock.availability import available
from pitdb.clock.instants import start_of_day
from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SECURITY_ID, Column, hindsight_time, optional
from pitdb.contract.load import Load
from pitdb.contract.ordering import continues
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Rule, Table
from pitdb.datasets.custom import INDEX_RECORDS
from pitdb.identity.contracts import SECURITY, SYMBOL_HISTORY
from pitdb.identity.placing import PLACING, place
from pitdb.tables.shared.other_ids import OTHER_IDS, by_other_ids

_INDEX_NAME = Column("index_name", pl.String, "As given to `--index`. Vendors' lists are `sp500`.")

PLACED_RECORDS = Table(
    "work.index_records",
    "What each file says of an index's members, by security.",
    columns=(
        _INDEX_NAME,
        SECURITY_ID,
        Column("date", pl.Date, "The day of the change or the list, or a spell's first."),
        Column("record", pl.String, "spell, added, removed or listed."),
        optional("left_on", "A spell's first day out.", pl.Date),
        optional("complete_from", "The first day whose changes the file has.", pl.Date),
        optional("complete_until", "The last such day.", pl.Date),
        *PROVENANCE,
    ),
    key=("index_name", "security_id", "date", "record", "raw_sha256"),
)

INDEX_MEMBERS = Table(
    "public.index_members",
    "Which securities were in an index, and when. A change is public from the start of the day that it took effect.",
    columns=(
        _INDEX_NAME,
        SECURITY_ID,
        Column("start_date", pl.Date, "The first day in."),
        Column("end_date", pl.Date, "The last day in; null while open.", nullable=True, known_at="end_known_at"),
        hindsight_time("end_known_at", "When the end became known."),
        *AVAILABILITY,
        *PROVENANCE,
    ),
    key=("index_name", "security_id", "start_date"),
    rules=(Rule("ends_after_it_starts", "No spell ends before it starts.", col.end_date >= col.start_date),),
    may_shrink=True,
)

_MEMBER = ["index_name", "security_id"]
_ORIGIN = [column.name for column in PROVENANCE]
_DAY = pl.duration(days=1)
# A stock that is bought out has stopped trading by the day of its removal.
_GONE_BEFORE_REMOVAL = pl.duration(days=7)


@builds(
    PLACED_RECORDS,
    loads=INDEX_RECORDS,
    uses=[*PLACING, *OTHER_IDS, Use(SECURITY, columns=("security_id", "first_trade_date"), premise=True)],
)
def index_records(inputs: Inputs) -> Load:
    """A spell goes by the symbol of its last day, since lists put a renamed stock's past under its later symbol."""
    last_day = (
        pl.when(col.record == "spell")
        .then(pl.coalesce(col.left_on - _GONE_BEFORE_REMOVAL, "complete_until"))
        .when(col.record == "removed")
        .then(col.date - _GONE_BEFORE_REMOVAL)
        .otherwise("date")
    )
    records = inputs.load(INDEX_RECORDS).reject(col.left_on <= col.date, "the spell ends before it starts")
    records = records.with_columns(
        day=pl.when(col.record == "spell").then(pl.max_horizontal(last_day, "date")).otherwise(last_day)
    )
    placed = place(records, inputs, "day", otherwise=_nearest_holders)
    return replace(placed, values=("left_on",)).keep_first(
        PLACED_RECORDS.key, "captured_at", -col.left_on.cast(pl.Int32)
    )


def _nearest_holders(rows: pl.DataFrame, inputs: Inputs) -> pl.Series:
    """The symbol's last holder within the spell, or else its next, if that was trading by then under another."""
    key = ["symbol", "date", "day"]
    held_then = (col.start_date <= col.day) & (col.end_date >= col.date).fill_null(True)
    held_later = (col.start_date > col.day) & (col.first_trade_date <= col.day)
    found = (
        rows.lazy()
        .filter(col.security_id.is_null(), col.symbol_date.is_null())
        .select(key)
        .unique()
        .join(inputs[SYMBOL_HISTORY], on="symbol")
        .join(inputs[SECURITY], on="security_id")
        .filter(held_then | held_later)
        .sort(~held_then, (col.start_date - col.day).abs())
        .unique(key, keep="first")
        .collect()
    )
    by_symbol = rows.select(key).join(found, on=key, how="left", maintain_order="left")["security_id"]
    return by_symbol.fill_null(by_other_ids(rows, inputs))


@builds(INDEX_MEMBERS, uses=[PLACED_RECORDS])
def index_members(inputs: Inputs) -> pl.LazyFrame:
    records = inputs[PLACED_RECORDS]
    logged, listed = records.filter(col.record != "listed"), records.filter(record="listed")
    logs = logged.select("index_name", "complete_from", "complete_until", has_spells=col.record == "spell").unique()
    # Where a log has every change, it overrules a list, which can be weeks stale.
    covered = (
        listed.select("index_name", "date")
        .unique()
        .join(logs, on="index_name")
        .filter(col.date > col.complete_from, col.date <= col.complete_until)
        .group_by("index_name", "date")
        .agg(col.complete_from.min(), col.has_spells.any())
    )
    standing = listed.join(covered, on=["index_name", "date"], how="anti")
    moves = pl.concat(
        [
            _moves(logged, "date", is_in=col.record != "removed"),
            _moves(logged.drop_nulls("left_on"), "left_on", is_in=pl.lit(False)),
            _moves(standing, "date", is_in=pl.lit(True)),
        ]
    )
    never_changed = listed.drop("complete_from").join(covered.filter(~col.has_spells), on=["index_name", "date"])
    first_moves = moves.group_by(_MEMBER).agg(first_move=col.date.min())
    only_removed = logged.filter(record="removed").join(
        first_moves, left_on=[*_MEMBER, "date"], right_on=[*_MEMBER, "first_move"], how="semi"
    )
    since_the_log_began = (
        _moves(rows, "complete_from", is_in=pl.lit(True))
        for rows in (
            never_changed.join(moves, on=_MEMBER, how="anti"),
            only_removed.filter(col.date > col.complete_from),
        )
    )
    moves = pl.concat([moves, *since_the_log_began]).collect().lazy()
    return _spells(pl.concat([moves, _absences(moves, standing)]))


def _moves(records: pl.LazyFrame, day: str, *, is_in: pl.Expr) -> pl.LazyFrame:
    return records.select(*_MEMBER, *_ORIGIN, date=day, is_in=is_in)


def _absences(moves: pl.LazyFrame, listed: pl.LazyFrame) -> pl.LazyFrame:
    """A member is out from the next list that lacks it."""
    days = listed.select("index_name", next_list="date").unique().sort("next_list")
    entries = moves.filter("is_in").sort("date")
    next_lists = entries.join_asof(
        days,
        left_on="date",
        right_on="next_list",
        by="index_name",
        strategy="forward",
        allow_exact_matches=False,
        check_sortedness=False,
    )
    absent = _moves(next_lists.drop_nulls("next_list"), "next_list", is_in=pl.lit(False))
    return absent.join(listed, on=[*_MEMBER, "date"], how="anti")


def _spells(moves: pl.LazyFrame) -> pl.LazyFrame:
    """A stock that leaves and enters on one day, as a renamed one seems to, stays in."""
    by_day = moves.sort(*_MEMBER, "date", ~col.is_in, *_ORIGIN).filter(~continues([*_MEMBER, "date"]))
    changes = by_day.filter(~continues([*_MEMBER, "is_in"]))
    left_on = pl.when(continues(_MEMBER).shift(-1)).then(col.date.shift(-1))
    return changes.with_columns(
        *available(start_of_day(col.date), "effective_day"),
        start_date="date",
        end_date=left_on - _DAY,
        end_known_at=start_of_day(left_on),
    ).filter("is_in")
