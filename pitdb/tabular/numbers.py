"""Numbers as people write them: `$1,234.50`, `1.234,5`, `1 234`, `(3.2)`, `1.2E+07`."""

from collections.abc import Iterable
from typing import Literal, NoReturn

import polars as pl

from pitdb.errors import UnreadableFile

Mark = Literal[".", ","]

MISSING = ("null", "none", "nan", "na", "n/a", "#n/a", "-", "--", ".")

_ORNAMENTS = r"[\s$'\u2019]|USD|US\$"
_PATTERNS: dict[Mark, str] = {
    ".": r"^[+-]?(([1-9]\d{0,2}(,\d{3})+|\d+)(\.\d*)?|\.\d+)([eE][+-]?\d+)?$",
    ",": r"^[+-]?(([1-9]\d{0,2}(\.\d{3})+|\d+)(,\d*)?|,\d+)([eE][+-]?\d+)?$",
}
_AMBIGUOUS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"


def to_numbers(rows: pl.DataFrame, column: str, *, strict: bool = True) -> pl.Series:
    """A column of `read_table` as floats. Text that is no number is an error, or null if not `strict`.

    The column's own values decide between a decimal point and a comma, and failing them, the table's.
    """
    text = rows[column]
    numbers = text.cast(pl.Float64, strict=False)
    could_be_thousands = numbers.drop_nulls().head(1000).abs().is_between(1, 1000, closed="left").any()
    if numbers.null_count() > text.null_count() or could_be_thousands:
        bare = _bare(text)
        mark = _mark_of(bare) or _mark_of_table(rows, bare)
        digits = bare.str.replace_all("." if mark == "," else ",", "", literal=True).str.replace(",", ".", literal=True)
        numbers = digits.set(~bare.str.contains(_PATTERNS[mark]), None).cast(pl.Float64, strict=False)
    numbers = numbers.fill_nan(None)
    if strict and (lost := text.filter(numbers.is_null() & is_given(text))).len():
        raise UnreadableFile(f"{lost[0]!r} in the column {column!r} is not a number")
    return numbers


def numbers_in(rows: pl.DataFrame, columns: Iterable[str]) -> list[pl.Series]:
    """Those columns as floats. One that the table lacks is all null."""
    absent = pl.repeat(None, rows.height, dtype=pl.Float64, eager=True)
    return [to_numbers(rows, name) if name in rows.columns else absent.alias(name) for name in columns]


def is_given(text: pl.Series) -> pl.Series:
    """False for an empty cell, and for the ways of writing that a number is missing."""
    return (~text.str.to_lowercase().is_in(MISSING)).fill_null(False)


def require_known_decimal_mark(cells: pl.DataFrame) -> None:
    """Refuses `1.234` unless another cell settles it: in a file with semicolons, a point may group thousands."""
    every_cell = _bare(pl.concat(cells.head(10_000).get_columns()))
    doubtful = every_cell.filter(every_cell.str.contains(_AMBIGUOUS))
    if doubtful.len() and not _mark_of(every_cell):
        _refuse(doubtful[0])


def _bare(text: pl.Series) -> pl.Series:
    signed = text.str.replace_all(_ORNAMENTS, "").str.replace("\u2212", "-", literal=True)
    return signed.str.replace(r"^\((.+)\)$", "-$1")


def _mark_of(bare: pl.Series) -> Mark | None:
    """The mark that most of the values need. The others are then no numbers."""
    point, comma = (bare.str.contains(shape) for shape in _PATTERNS.values())
    lead = int((point & ~comma).sum()) - int((comma & ~point).sum())
    return "." if lead > 0 else "," if lead < 0 else None


def _mark_of_table(rows: pl.DataFrame, bare: pl.Series) -> Mark:
    doubtful = bare.filter(bare.str.contains(_AMBIGUOUS))
    if doubtful.is_empty():
        return "."
    if mark := _mark_of(_bare(pl.concat(rows.select(pl.col(pl.String)).head(10_000).get_columns()))):
        return mark
    if (with_comma := doubtful.filter(doubtful.str.contains(",", literal=True))).len():
        _refuse(with_comma[0])
    return "."


def _refuse(value: str) -> NoReturn:
    raise UnreadableFile(
        f"{value!r} could be a decimal or a number in the thousands, and no other value tells which; "
        "write it without a thousands separator, or with a fourth decimal"
    )
