"""The user's own fixes: a table with an action, the fields it needs and a reason on each line."""

import polars as pl

from pitdb.datasets.identity import CORRECTIONS, KINDS
from pitdb.datasets.prices import ACTIONS
from pitdb.datasets.split_ratios import written_ratio
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Parsed, Provider, endpoint
from pitdb.symbols import canonical
from pitdb.tabular import header_of, read_table, to_dates, to_numbers

OWN_FIXES = Provider("corrections", "Your corrections")

_COLUMNS = [name for name in CORRECTIONS.columns if name != "line"]
_NUMBERS = ("cik", "security_id", "other_id")

# What each action needs (of each group, one column), and what else it may have.
_FIELDS = {
    "split": ((("symbol",), ("date",), ("value",)), ()),
    "confirm": ((("symbol", "security_id"), ("date",)), ("undo",)),
    "link": ((("symbol",), ("date",), ("cik", "security_id")), ("end_date", "undo")),
    "merge": ((("security_id",), ("other_id",)), ("undo",)),
    "kind": ((("symbol", "security_id"), ("kind",)), ("date", "undo")),
    "void": ((("symbol", "security_id"), ("date",), ("table",)), ("end_date", "provider", "undo")),
}


def _is_corrections(capture: Capture) -> bool:
    """Without `reason` too, so that its lack is named. A broker's list of trades also has an `action`."""
    header = header_of(capture.file, _COLUMNS)
    return "action" in header and ("reason" in header or header <= set(_COLUMNS))


@endpoint(OWN_FIXES, yields=(CORRECTIONS, ACTIONS), recognises=_is_corrections)
def corrections(capture: Capture) -> Parsed:
    """One wrong line refuses the file, since a fix that is half applied is hard to notice."""
    given = read_table(capture.body, _COLUMNS)
    if unknown := [name for name in given.columns if name not in _COLUMNS and given[name].count()]:
        raise UnreadableFile(f"a corrections file has no column {unknown[0]!r}; it may have {', '.join(_COLUMNS)}")
    given = given.with_columns(pl.lit(None, pl.String).alias(name) for name in _COLUMNS if name not in given.columns)
    rows = _typed(given.with_columns(pl.col("action", "table", "provider", "kind", "undo").str.to_lowercase()))
    if (wrong := rows.select("line", fault=_fault()).drop_nulls()).height:
        raise UnreadableFile("; ".join(f"correction {line} {fault}" for line, fault in wrong.head(3).iter_rows()))
    rows = rows.with_columns(undo=pl.col("undo").is_not_null())
    yield CORRECTIONS, rows
    yield ACTIONS, rows.filter(pl.col("action") == "split").select("symbol", "value", ex_date="date", kind="action")


def _typed(rows: pl.DataFrame) -> pl.DataFrame:
    ratio = written_ratio(pl.col("value"))
    plain = rows.with_columns(pl.when(ratio.is_null()).then("value").alias("value"))
    return rows.with_columns(
        *(to_dates(rows, name) for name in ("date", "end_date")),
        *(to_numbers(rows, name) for name in _NUMBERS),
        canonical(pl.col("symbol")),
        value=pl.coalesce(ratio, to_numbers(plain, "value")),
        table=pl.col("table").str.replace(r"^\w+\.", ""),
        line=pl.int_range(pl.len()) + 1,
    )


def _fault() -> pl.Expr:
    action, value = pl.col("action"), pl.col("value")
    faults = [
        (~action.is_in(list(_FIELDS)).fill_null(False), f"needs an action: {', '.join(_FIELDS)}"),
        (pl.col("reason").is_null(), "needs a reason"),
    ]
    for name, (needs, may_have) in _FIELDS.items():
        for group in needs:
            given = pl.sum_horizontal(pl.col(group).is_not_null())
            faults.append(((action == name) & (given != 1), f"({name}) needs {' or else '.join(group)}"))
        used = {"action", "reason", *may_have, *(column for group in needs for column in group)}
        for column in (other for other in _COLUMNS if other not in used):
            faults.append(((action == name) & pl.col(column).is_not_null(), f"({name}) has no use for {column}"))
    faults += [
        ((value <= 0) | (value == 1) | ~value.is_finite(), "needs a value such as 20 or 1:10 (new shares for old)"),
        (~pl.col("kind").is_in(KINDS), f"needs one of these kinds: {', '.join(KINDS)}"),
        (pl.col("end_date") < pl.col("date"), "ends before it starts"),
        (pl.col("security_id") == pl.col("other_id"), "needs two different ids"),
        (~pl.col("undo").is_in(["yes", "true"]), "may only say yes under undo"),
        *(((pl.col(name) % 1 != 0) | (pl.col(name) < 1), f"needs a whole number as {name}") for name in _NUMBERS),
    ]
    return pl.coalesce(pl.when(is_wrong).then(pl.lit(words)) for is_wrong, words in faults)
