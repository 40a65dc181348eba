"""An index's members, from spells, from changes, or from dated lists."""

import polars as pl

from pitdb.datasets.custom import INDEX_RECORDS
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import INDEX, Capture
from pitdb.sources.custom.provider import CUSTOM
from pitdb.sources.custom.subjects import DATE_NAMES, SUBJECT_NAMES, as_symbols, column_among
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.index_records import changes_of, lists_of
from pitdb.tabular import is_given, read_table, to_dates

_STARTS = (
    "start_date",
    "start",
    "from",
    "from_date",
    "mbrstartdt",
    "date_added",
    "added_on",
    "entry_date",
    "first_date",
)
_FIRST_DAYS_OUT = ("end_date", "end", "date_removed", "removed_on", "exit_date")
_LAST_DAYS_IN = ("last_date", "ending", "thru", "through", "to", "to_date", "until", "mbrenddt")
_SIDES = {"added": ("add", "added", "additions"), "removed": ("remove", "removed", "removals", "deletions")}
_ACTIONS = ("action", "change", "event")
_ACTION_WORDS = {"added": r"^(add|join|enter|in$|\+)", "removed": r"^(remov|delet|drop|leave|exit|out$|-)"}
_LISTS = ("tickers", "symbols", "members", "constituents")
_EXPECTED = (
    *(*SUBJECT_NAMES, *DATE_NAMES, *_STARTS, *_FIRST_DAYS_OUT, *_LAST_DAYS_IN),
    *(*_SIDES["added"], *_SIDES["removed"], *_ACTIONS, *_LISTS),
)


@endpoint(CUSTOM, yields=(INDEX_RECORDS,))
def index_members(capture: Capture) -> Parsed:
    rows, index = read_table(capture.body, _EXPECTED), capture.params[INDEX]
    if rows.is_empty():
        raise UnreadableFile("it has a header and no rows")

    def find(*names: str) -> str | None:
        return column_among(rows.columns, names)

    subject, day = find(*SUBJECT_NAMES), find(*DATE_NAMES)
    sides = {record: column for record, names in _SIDES.items() if (column := find(*names))}
    if (
        subject
        and (start := find(*_STARTS, *_SIDES["added"]))
        and (end := find(*_FIRST_DAYS_OUT, *_LAST_DAYS_IN, *_SIDES["removed"]))
        and not day
    ):
        yield INDEX_RECORDS, _spells(index, rows, subject, start, end)
    elif day and sides and not subject:
        moves = (_each_symbol(rows, day, column).with_columns(record=pl.lit(side)) for side, column in sides.items())
        yield INDEX_RECORDS, changes_of(index, pl.concat(moves))
    elif day and subject and (action := find(*_ACTIONS)):
        moves_of = {"symbol": as_symbols(rows[subject]), "date": to_dates(rows, day), "record": _records(rows[action])}
        yield INDEX_RECORDS, changes_of(index, pl.DataFrame(moves_of))
    elif day and (listed := find(*_LISTS)):
        yield INDEX_RECORDS, lists_of(index, _each_symbol(rows, day, listed))
    elif subject and (day or capture.is_dated) and not sides and not find(*_FIRST_DAYS_OUT, *_LAST_DAYS_IN):
        members = as_symbols(rows[subject]).to_frame().with_columns(date=to_dates(rows, day) if day else capture.day)
        yield INDEX_RECORDS, lists_of(index, members)
    elif subject and not day:
        raise UnreadableFile("a list of members needs its day; give a column `date`, or pass --captured")
    else:
        raise UnreadableFile(
            f"its columns are {', '.join(rows.columns)}; an index needs spells (symbol, start_date, end_date), "
            "changes (date, add, remove) or lists (date, symbol)"
        )


def _spells(index: str, rows: pl.DataFrame, subject: str, start: str, end: str) -> pl.DataFrame:
    ends = to_dates(rows.with_columns(pl.when(is_given(rows[end])).then(end)), end)
    spells = pl.DataFrame({"symbol": as_symbols(rows[subject]), "date": to_dates(rows, start), "end": ends})
    left_on = pl.col("end").dt.offset_by("1d") if end in _LAST_DAYS_IN else pl.col("end")
    # Some files end their open spells on a day that is far off.
    spells = spells.with_columns(left_on=pl.when(pl.col("end").dt.year() < 2100).then(left_on), record=pl.lit("spell"))
    return changes_of(index, spells, spells.select(pl.max_horizontal("date", "left_on").max()).item())


def _each_symbol(rows: pl.DataFrame, day: str, column: str) -> pl.DataFrame:
    """A cell may list several."""
    lists = pl.DataFrame({"date": to_dates(rows, day), "symbol": rows[column].str.extract_all(r"[\w.$^/-]*\w")})
    symbols = lists.explode("symbol").drop_nulls("symbol")
    return symbols.with_columns(as_symbols(symbols["symbol"]))


def _records(actions: pl.Series) -> pl.Series:
    word = pl.lit(actions).str.to_lowercase()
    meanings = (pl.when(word.str.contains(words)).then(pl.lit(record)) for record, words in _ACTION_WORDS.items())
    records = pl.select(pl.coalesce(meanings)).to_series()
    if records.has_nulls():
        raise UnreadableFile(
            f"the {actions.name} {actions.filter(records.is_null())[0]!r} is neither added nor removed"
        )
    return records
