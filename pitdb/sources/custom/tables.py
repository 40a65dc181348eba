"""A table of the user's own: its declaration, and its rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import msgspec
import polars as pl

from pitdb.clock.instants import end_of_day, from_new_york
from pitdb.contract.columns import VERSION_COLUMNS
from pitdb.contract.dataset import member_of
from pitdb.datasets.custom import CUSTOM_ROWS, LAYOUT_SEPARATOR, ColumnType, CustomColumn, CustomTable
from pitdb.datasets.prices import EVERY_SYMBOL
from pitdb.errors import UnreadableFile, suggest
from pitdb.sources.capture import AVAILABLE_AT, TABLE, Capture
from pitdb.sources.custom.cells import canonical_cells, type_of
from pitdb.sources.custom.provider import CUSTOM
from pitdb.sources.custom.subjects import DATE_NAMES, SUBJECT_NAMES, as_symbols, column_among
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.lags import lagged
from pitdb.symbols import canonical_symbol
from pitdb.tabular import is_given, read_batches, to_dates, to_iso_times

_DECLARATION = "declaration"
_BATCH_BYTES = 16 << 20
_POSTGRES_NAME_BYTES = 63
_POSTGRES_OWN_COLUMNS = ("tableoid", "xmin", "xmax", "cmin", "cmax", "ctid")
_TAKEN = {"security_id", "date", *(column.name for column in VERSION_COLUMNS), *_POSTGRES_OWN_COLUMNS}
_UNNAMED_INDEX = "column_1"


@dataclass(frozen=True)
class _Roles:
    """The file's columns by what they say."""

    subject: str | None
    date: str
    published: str | None
    values: dict[str, str]
    """From each other column to its name in the table."""

    @classmethod
    def of(cls, columns: list[str], capture: Capture) -> Self:
        asked, seen = capture.params.get(AVAILABLE_AT), ", ".join(columns)
        published = column_among(columns, [asked]) if asked else None
        if asked and not published:
            raise UnreadableFile(
                f"it has no column {asked!r} for --available-at, only {seen}.{suggest(asked, columns)}"
            )
        others = [name for name in columns if name != published]
        if not (date := column_among(others, DATE_NAMES) or column_among(columns, DATE_NAMES)):
            raise UnreadableFile(f"it has no column named `date`, only {seen}")
        subject = column_among(others, SUBJECT_NAMES)
        if not subject and "symbol" not in capture.params and column_among(others, ["security_id", "gvkey", "isin"]):
            raise UnreadableFile("its stocks must be named in a column `symbol`, `cik`, `cusip` or `permno`")
        values = {name: _in_table(name) for name in others if name not in (date, subject, _UNNAMED_INDEX)}
        if len({name.casefold() for name in values.values()}) < len(values):
            raise UnreadableFile("two of its columns have the same name but for its case; rename one")
        return cls(subject, date, published, values)


def _in_table(name: str) -> str:
    is_pattern = name == "*" or (name.startswith("^") and name.endswith("$"))  # To Polars.
    if is_pattern or not name.isprintable() or len(name.encode()) > _POSTGRES_NAME_BYTES:
        raise UnreadableFile(f"{name[:80]!r} cannot name a column; give it a shorter or a plainer name")
    return f"file_{name}" if name.casefold() in _TAKEN else name


def _batches(capture: Capture) -> Iterator[pl.DataFrame]:
    expected = (*DATE_NAMES[:1], *SUBJECT_NAMES, *DATE_NAMES[1:], capture.params.get(AVAILABLE_AT, "date"))
    return read_batches(capture.file, expected, as_written=True, batch_bytes=_BATCH_BYTES)


def declaration_of(capture: Capture, known: CustomTable | None) -> CustomTable:
    """The file's columns with their types. One that has no value yet is left out until a file gives it one."""
    name, before = capture.params[TABLE], {column.key: column.type for column in (known.columns if known else ())}
    types: dict[str, ColumnType | None] = {}
    for rows in _batches(capture):
        if rows.is_empty() and not types:
            raise UnreadableFile("it has a header and no rows")
        roles = _Roles.of(rows.columns, capture)
        for written, own in roles.values.items():
            types[own] = types.get(own) or type_of(rows, written, before.get(own.casefold()))
        if all(types.values()):
            break
    table = CustomTable(
        name,
        by_stock=bool(roles.subject or capture.params.get("symbol")),
        columns=tuple(CustomColumn(own, kind) for own, kind in types.items() if kind),
    )
    if known and known.by_stock != table.by_stock:
        has = "names no stock, but" if known.by_stock else "names stocks, but none of"
        raise UnreadableFile(f"it {has} the rows of the table {name} do")
    for column in table.columns:
        if (old := before.get(column.key, column.type)) != column.type:
            raise UnreadableFile(
                f"its column {column.name!r} is of the type {column.type}, but in the table {name} of the type {old}; "
                "mend it, rename it, or withdraw the table's earlier files"
            )
    return table


def with_declaration(params: Mapping[str, str], table: CustomTable) -> dict[str, str]:
    return {**params, _DECLARATION: msgspec.json.encode(table).decode()}


def declared_in(params: Mapping[str, str]) -> CustomTable:
    return msgspec.json.decode(params[_DECLARATION], type=CustomTable)


@endpoint(CUSTOM, yields=(CUSTOM_ROWS,))
def table(capture: Capture) -> Parsed:
    declared = declared_in(capture.params)
    for text in _batches(capture):
        yield member_of(CUSTOM_ROWS, declared.name), _rows(text, declared, capture)


def _rows(text: pl.DataFrame, declared: CustomTable, capture: Capture) -> pl.DataFrame:
    roles = _Roles.of(text.columns, capture)
    written = {own: name for name, own in roles.values.items()}
    cells = {column: canonical_cells(text, written[column.name], column.type) for column in declared.columns}
    slips = (
        pl.when(pl.lit(values.is_null() & is_given(given))).then(pl.lit(f"{column.name} is not a {column.type}"))
        for column, values in cells.items()
        if values.null_count() > (given := text[written[column.name]]).null_count()
    )
    only_symbol = canonical_symbol(capture.params.get("symbol", EVERY_SYMBOL))
    rows = to_dates(text, roles.date, strict=False).to_frame("date")
    return rows.with_columns(
        symbol=as_symbols(text[roles.subject]) if roles.subject else pl.lit(only_symbol),
        published_at=_published(text, roles.published)
        if roles.published
        else end_of_day(lagged(pl.col("date"), capture)),
        rule=pl.lit("stated" if roles.published else "lag"),
        layout=pl.lit(LAYOUT_SEPARATOR.join(column.key for column in cells)),
        cells=pl.concat_list(map(pl.lit, cells.values())) if cells else None,
        problem=pl.coalesce(*slips, pl.lit(None, pl.String)),
    )


def _published(text: pl.DataFrame, column: str) -> pl.Series:
    """A time without a zone is New York's. A bare date, or a midnight that stands for one, means the day's end."""
    written = to_iso_times(text, column, strict=False)
    distinct = written.drop_nulls().unique()
    stamp = pl.lit(distinct).str.replace(r"(?i)E[SD]?T$", "")
    day = stamp.str.extract(r"^([\d-]{10})(T00:00:00(\.0+)?(\+00:?00)?)?$").str.to_date("%F", strict=False)
    instants = pl.coalesce(
        end_of_day(day),
        from_new_york(stamp.str.to_datetime("%FT%T%.f", time_unit="us", strict=False)),
        stamp.str.to_datetime("%FT%T%.f%#z", time_unit="us", time_zone="UTC", strict=False),
    )
    return written.replace_strict(
        distinct, (read := pl.select(instants).to_series()), default=None, return_dtype=read.dtype
    )
