"""From bytes to a frame of text."""

import io
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import IO

import polars as pl

from pitdb.errors import UnreadableFile
from pitdb.tabular import headers
from pitdb.tabular.headers import SEPARATORS, Header
from pitdb.tabular.numbers import require_known_decimal_mark

_SPARE_CELLS = 2
_BYTES_PER_CELL = 8
_MOST_LINES_IN_A_CELL = 10_000

_Batch = tuple[pl.DataFrame, Header | None]


def read_table(
    body: bytes,
    expected: Collection[str],
    *,
    headerless: Sequence[str] = (),
    repeats: bool = False,
    as_written: bool = False,
) -> pl.DataFrame:
    """Every cell as trimmed text, null where empty, without empty rows.

    The header is the row with the most `expected` names, whatever their case and punctuation; those columns
    get the expected spelling, and others snake case. A table with none of them is refused, unless
    `headerless` names its first columns. A repeated name is refused, or with `repeats` becomes `close#2`.
    `as_written` leaves every name as it is.
    """
    return next(read_batches(io.BytesIO(body), expected, headerless=headerless, repeats=repeats, as_written=as_written))


def read_batches(
    file: IO[bytes],
    expected: Collection[str],
    *,
    headerless: Sequence[str] = (),
    repeats: bool = False,
    as_written: bool = False,
    batch_bytes: int | None = None,
) -> Iterator[pl.DataFrame]:
    """The rows of `read_table` in batches of about that size, for a file that may not fit in memory."""
    file.seek(0)
    if headers.is_parquet(file.read(len("PAR1"))):
        batches = _parquet(file, expected, batch_bytes)
    elif headers.is_workbook(file):
        batches = _sheet(file, expected)
    else:
        batches = _text(file, expected, batch_bytes)
    for cells, header in batches:
        if not header and not headerless:
            raise UnreadableFile(f"no header was found; it needs columns such as {', '.join(list(expected)[:6])}")
        names = (header.written if as_written else header.names) if header else headerless
        yield _named(_trimmed(cells), _distinct(names, repeats))


def _parquet(file: IO[bytes], expected: Collection[str], batch_bytes: int | None) -> Iterator[_Batch]:
    from pyarrow import ArrowException, parquet  # Slow to load, and seldom needed.

    try:
        source = parquet.ParquetFile(file)
        length = source.metadata.num_rows
        most_rows = batch_bytes // _BYTES_PER_CELL // source.metadata.num_columns if batch_bytes else length
        for batch in source.iter_batches(max(most_rows, 1)) if length else [source.read()]:
            rows = pl.DataFrame(batch)
            rows = pl.DataFrame([each for each in rows if not each.dtype.is_nested() and each.dtype != pl.Binary])
            yield rows.cast(pl.String), headers.best_header([rows.columns], expected)
    except (ArrowException, OSError):
        raise UnreadableFile("the Parquet file is cut short or damaged") from None


def _sheet(file: IO[bytes], expected: Collection[str]) -> Iterator[_Batch]:
    cells, header = headers.find_sheet(file, expected)
    if header:
        yield cells.slice(header.row + 1), header
    else:
        file.seek(0)
        yield pl.read_excel(file.read(), has_header=False, infer_schema_length=0, raise_if_empty=False), None


def _text(file: IO[bytes], expected: Collection[str], batch_bytes: int | None) -> Iterator[_Batch]:
    pieces = _whole_rows(file, batch_bytes)
    text = next(pieces, "")
    separator, header = headers.find_text_header(text, expected)
    if header:
        width, text = len(header.names), "".join(text.split("\n", header.row + 1)[header.row + 1 :])
    else:
        first_line = text.lstrip("\n").partition("\n")[0]
        separator = max(SEPARATORS, key=first_line.count)
        width = len(headers.cells_of(first_line, separator))
    for piece in chain([text], pieces):
        cells = _cells(piece, separator, width + _SPARE_CELLS)
        _require_no_overflow(cells, width, separator)
        if separator == ";":
            require_known_decimal_mark(cells)
        yield cells, header


def _whole_rows(file: IO[bytes], size: int | None) -> Iterator[str]:
    """The text in pieces that end where a row does. A short rest joins the last, having too few rows to read alone."""
    length = file.seek(0, io.SEEK_END)
    file.seek(0)
    text = io.TextIOWrapper(file, encoding="utf-8-sig")
    try:
        while piece := text.read(size if size and length - file.tell() > 2 * size else None):
            lines, quotes = [piece, text.readline()], piece.count('"')
            while (quotes := quotes + lines[-1].count('"')) % 2 and lines[-1] and len(lines) < _MOST_LINES_IN_A_CELL:
                lines.append(text.readline())
            yield "".join(lines)
    except UnicodeDecodeError:
        raise UnreadableFile('it is not UTF-8 text; save it as "CSV UTF-8"') from None
    finally:
        if not file.closed:
            text.detach()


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
    absent = pl.repeat(None, cells.height, dtype=pl.String, eager=True)
    rows = pl.DataFrame({name: cells.to_series(at) if at < cells.width else absent for at, name in enumerate(named)})
    return rows.filter(pl.any_horizontal(pl.all().is_not_null()))
