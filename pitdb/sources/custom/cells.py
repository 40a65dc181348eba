"""The types of a user's columns, and their cells in one spelling."""

import polars as pl

from pitdb.datasets.custom import ColumnType
from pitdb.errors import UnreadableFile
from pitdb.tabular import is_given, to_iso_times, to_numbers

_BOOLEANS = {"true": "true", "false": "false", "yes": "true", "no": "false"}
# As a number, a code would lose its leading zero or its last digits.
_CODE = r"^(0\d+|\d{16,})$"
_FAILED_FORMULA = r"(?i)^(#[A-Z/0]+[!?]|[+-]?inf(inity)?)$"
_DATE_SHAPE = r"\d.*\d"
_LEAST_FIT = 0.9
"""In a column that is nearly all of one type, the other cells are slips, and their rows are logged."""


def type_of(rows: pl.DataFrame, column: str, known: ColumnType | None) -> ColumnType | None:
    """The type that the table has for the column if the cells can take it, or else their own. None if all are empty."""
    given = rows.filter(is_given(rows[column]) & ~rows[column].str.contains(_FAILED_FORMULA))
    if given.is_empty():
        return known
    candidates: list[ColumnType] = ["boolean", "number", "date"]
    if given[column].str.contains(_CODE).any() and known != "number":
        return "text"
    if not given[column].str.contains(_DATE_SHAPE).head(1000).any():
        candidates.remove("date")
    for kind in (known, *candidates) if known else candidates:
        if canonical_cells(given, column, kind).count() >= _LEAST_FIT * given.height:
            return kind
    return "text"


def canonical_cells(rows: pl.DataFrame, column: str, kind: ColumnType) -> pl.Series:
    """Text that Polars casts to the type. Null where the cell is empty, or not of the type."""
    match kind:
        case "text":
            return rows[column]
        case "boolean":
            return rows[column].str.to_lowercase().replace_strict(_BOOLEANS, default=None, return_dtype=pl.String)
        case "number":
            numbers = to_numbers(rows, column, strict=False)
            return numbers.set(numbers.is_infinite().fill_null(False), None).cast(pl.String)
        case "date":
            return _days(rows, column)


def _days(rows: pl.DataFrame, column: str) -> pl.Series:
    try:
        written = to_iso_times(rows, column, strict=False)
    except UnreadableFile as error:
        if "is not a date" not in str(error):  # Dates that could be read in two ways must not pass for text.
            raise
        return rows[column].clear(rows.height)
    return written.str.extract(r"^(\d{4}-\d\d-\d\d)(T00:00:00(\.0+)?)?$")
