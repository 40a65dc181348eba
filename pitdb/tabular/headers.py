"""Finds a table's header among its first rows, below any title."""

import csv
import io
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import IO, NamedTuple

import polars as pl

from pitdb import limits
from pitdb.errors import UnreadableFile

TOP_ROWS = 30
SEPARATORS = ",\t;|"
_TOP_BYTES = 8192
_MAX_NAME_LETTERS = 60
# Some tables write their names as [DATE] or <DATE>.
_JSON_OR_MARKUP = re.compile(rb'\s*(\{|\[\s*[{\["]|<(?!\w+>[,;\t]))')


class Header(NamedTuple):
    names: list[str]
    row: int
    known: int
    """How many of the names the caller expects."""
    written: list[str]


def header_of(file: IO[bytes], expected: Collection[str]) -> set[str]:
    """The column names that `read_table` would find, or none. It is quick on a large file, to recognise one by."""
    file.seek(0)
    top = file.read(_TOP_BYTES)
    if is_parquet(top):
        file.seek(0)
        try:
            header = best_header([list(pl.read_parquet_schema(file))], expected)
        except pl.exceptions.PolarsError:
            raise UnreadableFile("the Parquet file is cut short or damaged") from None
    elif top.startswith(b"PK"):
        header = find_sheet(file, expected)[1] if is_workbook(file) else None
    elif _JSON_OR_MARKUP.match(top):
        header = None
    else:
        # Loosely, so that a file in another encoding is recognised, and then refused for that.
        header = find_text_header(top.replace(b"\0", b"").decode("utf-8", "ignore"), expected)[1]
    return set(header.names) if header else set()


def is_parquet(top: bytes) -> bool:
    return top.startswith(b"PAR1")


def is_workbook(file: IO[bytes]) -> bool:
    """An xlsx file is a zip, and must not be unpacked like one."""
    file.seek(0)
    if not re.match(rb"(?s)PK\x03\x04.{26}(\[Content_Types\]|_rels/|docProps/|xl/)", file.read(64)):
        return False
    try:
        return "xl/workbook.xml" in zipfile.ZipFile(file).namelist()
    except zipfile.BadZipFile:
        return False


def best_header(rows: Iterable[Sequence[str | None]], expected: Collection[str]) -> Header | None:
    """The first of the rows that have the most expected names. `Adj. Close` and `adjClose` both match `adj_close`."""
    spelled = {letters_of(name): name for name in expected}
    best = None
    for at, cells in enumerate(rows):
        known = len({letters_of(cell) for cell in cells if cell and len(cell) <= _MAX_NAME_LETTERS} & spelled.keys())
        if known > (best.known if best else 0):
            written = [(cell or "").strip() for cell in cells]
            best = Header([spelled.get(letters_of(cell), snake_case(cell)) for cell in written], at, known, written)
    return best


def find_text_header(text: str, expected: Collection[str]) -> tuple[str, Header | None]:
    """The separator that gives the best header, and that header."""
    lines = io.StringIO(text[: csv.field_size_limit()], newline=None).read().split("\n")[:TOP_ROWS]
    found = [
        (separator, header)
        for separator in SEPARATORS
        if (header := best_header((cells_of(line, separator) for line in lines), expected))
    ]
    return max(found, key=lambda pair: (pair[1].known, len(pair[1].names)), default=(",", None))


def cells_of(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def find_sheet(file: IO[bytes], expected: Collection[str]) -> tuple[pl.DataFrame, Header | None]:
    """The cells of the one sheet that has the best header, and that header."""
    found = [
        (cells, header) for cells in _sheets(file) if (header := best_header(cells.head(TOP_ROWS).rows(), expected))
    ]
    most = max((header.known for _, header in found), default=0)
    best = [(cells, header) for cells, header in found if header.known == most]
    if len(best) > 1 and most > 1:
        raise UnreadableFile(f"{len(best)} sheets of the workbook hold such a table; save each as a file of its own")
    return best[0] if best else (pl.DataFrame(), None)


def _sheets(file: IO[bytes]) -> Iterator[pl.DataFrame]:
    import fastexcel

    allowed = limits.largest_expansion(file.seek(0, io.SEEK_END), limits.MAX_BYTES_IN_MEMORY)
    if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > allowed:
        raise UnreadableFile(f"the workbook expands past the limit of {allowed:,} bytes for its size")
    file.seek(0)
    try:
        book = fastexcel.read_excel(file.read())
        for name in book.sheet_names:
            yield book.load_sheet(name, header_row=None, dtypes="string").to_polars()
    except fastexcel.FastExcelError:
        raise UnreadableFile("the workbook is damaged; save it again, or as CSV") from None


@lru_cache(maxsize=4096)
def letters_of(name: str) -> str:
    """What is left of a column's name without its case and punctuation."""
    return re.sub(r"[^\w%]|_", "", name.casefold())


def snake_case(name: str) -> str:
    return re.sub(r"\W+", "_", name.casefold()).strip("_")
