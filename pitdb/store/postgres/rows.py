"""Brings one table's rows to those of a release.

Rows are deleted and copied, never truncated or swapped: only so does a reader's snapshot keep the old ones.
"""

from collections.abc import Iterator, Mapping

import polars as pl
import polars.selectors as cs
from psycopg import sql

from pitdb.contract.years import UNDATED
from pitdb.errors import ReleaseRefused
from pitdb.store.parts import read_part
from pitdb.store.postgres.server import Connection, scalar
from pitdb.store.postgres.table_shape import TableShape
from pitdb.store.storage import Storage

_BATCH_ROWS = 10_000


def replace_rows(connection: Connection, storage: Storage, shape: TableShape, held: Mapping[int, str]) -> None:
    """`held` has the checksum of each year that is there. If the count is off, the whole table is copied."""
    wanted = {part.year: part.sha256 for part in shape.table.parts}
    changed = sorted(year for year in held.keys() | wanted.keys() if held.get(year) != wanted.get(year))
    if held and UNDATED not in changed:
        years = sql.SQL(" or ").join(shape.in_year(year) for year in changed)
        connection.execute(sql.SQL("delete from {} where {}").format(shape.identifier, years))
        _copy(connection, storage, shape, changed)
        if count_rows(connection, shape.identifier) == shape.table.rows:
            return
    connection.execute(sql.SQL("delete from {}").format(shape.identifier))
    _copy(connection, storage, shape, list(wanted))
    if (found := count_rows(connection, shape.identifier)) != shape.table.rows:
        raise ReleaseRefused(f"PostgreSQL kept {found:,} of the {shape.table.rows:,} rows of {shape.name}.")


def count_rows(connection: Connection, table: sql.Identifier) -> int:
    return int(scalar(connection, sql.SQL("select count(*) from {}").format(table)))


def as_csv(rows: pl.DataFrame) -> Iterator[str]:
    element = pl.element().cast(pl.String).str.replace_all(r'(["\\])', r"\$1")
    quoted = pl.format('"{}"', element).fill_null("NULL")
    arrays = [name for name, dtype in rows.schema.items() if isinstance(dtype, pl.List)]
    flat = rows.with_columns(("{" + pl.col(name).list.eval(quoted).list.join(",") + "}").alias(name) for name in arrays)
    flat = flat.with_columns(cs.string().str.replace_all("\0", "\ufffd", literal=True))  # PostgreSQL refuses a NUL.
    for batch in flat.iter_slices(_BATCH_ROWS):
        yield batch.write_csv(include_header=False)


def _copy(connection: Connection, storage: Storage, shape: TableShape, years: list[int]) -> None:
    columns = sql.SQL(", ").join(map(sql.Identifier, shape.dtypes))
    statement = sql.SQL("copy {} ({}) from stdin (format csv, encoding 'utf8')").format(shape.identifier, columns)
    with connection.cursor().copy(statement) as copy:
        for part in (part for part in shape.table.parts if part.year in years):
            for text in as_csv(read_part(storage, part)):
                copy.write(text.encode())
