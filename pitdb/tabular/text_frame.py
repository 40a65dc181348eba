"""From bytes to a frame of text."""

import io
from collections import Counter
from collections.abc import Collection, Sequence

import polars as pl

from pitdb.errors import UnreadableFile
from pitdb.tabular import headers
from pitdb.tabular.headers import SEPARATORS, Header
from pitdb.tabular.numbers import require_known_decimal_mark

_SPARE_CELLS = 2


def read_table(
    body: bytes, expected: Collection[str], *, headerless: Sequence[str] = (), repeats: bool = False
) -> pl.DataFrame:
    """Every cell as trimmed text, null where empty, without empty rows.

    The header is the row with the most `expected` names, whatever their case and punctuation; those columns
    get the expected spelling, and others snake case. A table with none of them is refused, unless
    `headerless` names its first columns. A repeated name is refused, or with `repeats` becomes `close#2`.
    """
    if headers.is_parquet(body):
        cells, header = _parquet(body, expected)
    elif headers.is_workbook(file := io.BytesIO(body)):
        cells, header = headers.find_sheet(file, expected)
        cells = cells.slice(header.row + 1) if header else _first_sheet(body)
    else:
        cells, header = _text(body, expected)
    if not header and not headerless:
        raise UnreadableFile(f"no header was found; it needs columns such as {', '.join(list(expected)[:6])}")
    rows = _named(_trimmed(cells), _distinct(header.names if header else headerless, repeats))
    return rows.filter(pl.any_horizontal(pl.all().is_not_null()))


def _parquet(body: bytes, expected: Collection[str]) -> tuple[pl.DataFrame, Header | None]:
    try:
        rows = pl.read_parquet(body)
    except pl.exceptions.PolarsError:
        raise UnreadableFile("the Parquet file is cut short or damaged") from None
    rows = rows.select(name for name, dtype in rows.schema.items() if not dtype.is_nested() and dtype != pl.Binary)
    return rows.cast(pl.String), headers.best_header([rows.columns], expected)


def _first_sheet(body: bytes) -> pl.DataFrame:
    return pl.read_excel(body, has_header=False, infer_schema_length=0, raise_if_empty=False)


def _text(body: bytes, expected: Collection[str]) -> tuple[pl.DataFrame, Header | None]:
    try:
        text = io.TextIOWrapper(io.BytesIO(body), encoding="utf-8-sig").read()
    except UnicodeDecodeError:
        raise UnreadableFile('it is not UTF-8 text; save it as "CSV UTF-8"') from None
    separator, header = headers.find_text_header(text, expected)
    if header:
        width, text = len(header.names), "".join(text.split("\n", header.row + 1)[header.row + 1 :])
    else:
        first_line = text.lstrip("\n").partition("\n")[0]
        separator = max(SEPARATORS, key=first_line.count)
        width = len(headers.cells_of(first_line, separator))
    cells = _cells(text, separator, width + _SPARE_CELLS)
    _require_no_overflow(cells, width, separator)
    if separator == ";":
        require_known_decimal_mark(cells)
    return cells, header


def _cells(text: str, separator: str, width: int) -> pl.DataFrame:
    # A header of our own gives short rows their nulls, and long ones room to show.
    names = separator.join(f"column_{at + 1}" for at in range(width))
    try:
        return pl.read_csv(
            f"{names}\n{text}".encode(), separator=separator, infer_schema=False, truncate_ragged_lines=True
        )
    except pl.exceptions.PolarsError:
        raise UnreadableFile('a quotation mark (") is not closed, or stands inside a cell; mend or remove it') from None


def _require_no_overflow(cells: pl.DataFrame, width: int, separator: str) -> None:
    spare = pl.col(cells.columns[width:])
    if (long := cells.filter(pl.any_horizontal(spare.str.strip_chars() != ""))).height:
        row = separator.join(cell for cell in long.row(0) if cell is not None)
        raise UnreadableFile(
            f"the row {row[:120]!r} has more cells than the first; put quotes around a value that holds {separator!r}"
        )


def _trimmed(cells: pl.DataFrame) -> pl.DataFrame:
    # Quotes that follow a space are left to us by the CSV reader.
    text = pl.all().str.strip_chars().str.replace(r'^"([^"]*)"$', "$1")
    return cells.with_columns(text).with_columns(pl.when(pl.all() != "").then(pl.all()))


def _distinct(names: Sequence[str], repeats: bool) -> list[str]:
    """A column with no name, such as pandas' index, is `column_<place>`."""
    seen = Counter[str]()
    distinct = []
    for at, name in enumerate(names):
        seen[name] += 1
        if name and seen[name] > 1 and not repeats:
            raise UnreadableFile(f"more than one column is named {name!r}; keep one of them")
        distinct.append(f"column_{at + 1}" if not name else name if seen[name] == 1 else f"{name}#{seen[name]}")
    return distinct


def _named(cells: pl.DataFrame, named: Sequence[str]) -> pl.DataFrame:
    if not cells.width:
        return pl.DataFrame(schema=dict.fromkeys(named, pl.String))
    absent = pl.lit(None, pl.String)
    columns = ((pl.nth(at) if at < cells.width else absent).alias(name) for at, name in enumerate(named))
    return cells.with_columns(columns).select(named)
