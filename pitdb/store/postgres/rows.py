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
from pitdb.store.postgres.form import Form
from pitdb.store.postgres.server import Connection, scalar
from pitdb.store.storage import Storage

_ROWS_AT_ONCE = 10_000


def replace_rows(connection: Connection, storage: Storage, form: Form, held: Mapping[int, str]) -> None:
    """`held` has the checksum of each year that is there. If the count is off, the whole table is copied."""
    wanted = {part.year: part.sha256 for part in form.table.parts}
    changed = sorted(year for year in held.keys() | wanted.keys() if held.get(year) != wanted.get(year))
    if held and UNDATED not in changed:
        years = sql.SQL(" or ").join(form.in_year(year) for year in changed)
        connection.execute(sql.SQL("delete from {} where {}").format(form.identifier, years))
        _copy(connection, storage, form, changed)
        if count_rows(connection, form.identifier) == form.table.rows:
            return
    connection.execute(sql.SQL("delete from {}").format(form.identifier))
    _copy(connection, storage, form, list(wanted))
    if (found := count_rows(connection, form.identifier)) != form.table.rows:
        raise ReleaseRefused(f"PostgreSQL kept {found:,} of the {form.table.rows:,} rows of {form.name}.")


def count_rows(connection: Connection, table: sql.Identifier) -> int:
    return int(scalar(connection, sql.SQL("select count(*) from {}").format(table)))


def as_csv(rows: pl.DataFrame) -> Iterator[str]:
    """PostgreSQL's text cannot hold a NUL, which becomes U+FFFD."""
    element = pl.element().cast(pl.String).str.replace_all(r'(["\\])', r"\$1")
    quoted = pl.format('"{}"', element).fill_null("NULL")
    arrays = [name for name, dtype in rows.schema.items() if isinstance(dtype, pl.List)]
    flat = rows.with_columns(("{" + pl.col(name).list.eval(quoted).list.join(",") + "}").alias(name) for name in arrays)
    for batch in flat.with_columns(cs.string().str.replace_all("\0", "\ufffd", literal=True)).iter_slices(
        _ROWS_AT_ONCE
    ):
        yield batch.write_csv(include_header=False)


def _copy(connection: Connection, storage: Storage, form: Form, years: list[int]) -> None:
    columns = sql.SQL(", ").join(map(sql.Identifier, form.dtypes))
    statement = sql.SQL("copy {} ({}) from stdin (format csv, encoding 'utf8')").format(form.identifier, columns)
    with connection.cursor().copy(statement) as copy:
        for part in (part for part in form.table.parts if part.year in years):
            for text in as_csv(read_part(storage, part)):
                copy.write(text.encode())
