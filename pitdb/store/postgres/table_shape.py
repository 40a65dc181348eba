"""A released table's shape in PostgreSQL. A table is only ever altered, so views and grants on it survive."""

from dataclasses import dataclass
from datetime import date, datetime

import polars as pl
from psycopg import sql

from pitdb.clock.instants import as_instant
from pitdb.contract.visibility import SECURITY_HISTORIES
from pitdb.contract.years import FIRST_YEAR
from pitdb.errors import PitdbError
from pitdb.store.parts import digest
from pitdb.store.postgres.server import Connection
from pitdb.store.releases import ReleasedTable

_TYPES: dict[object, str] = {
    pl.Boolean: "boolean",
    pl.Date: "date",
    pl.Datetime: "timestamp with time zone",
    pl.Float32: "real",
    pl.Float64: "double precision",
    pl.Int8: "smallint",
    pl.Int16: "smallint",
    pl.Int32: "integer",
    pl.Int64: "bigint",
    pl.UInt32: "bigint",
    pl.String: "text",
    pl.Time: "time without time zone",
}
_AS_OF = sql.SQL("create or replace function {}(timestamptz) returns setof {} language sql stable parallel safe as {}")
_OF_THE_DAY = sql.SQL(
    "(select span.{} from {} span where span.security_id = security.security_id and span.available_at <= $1 "
    "order by span.start_date desc limit 1)"
)
_COLUMNS = """
    select attname, format_type(atttypid, atttypmod), attnotnull from pg_attribute
    where attrelid = %s::regclass and attnum > 0 and not attisdropped order by attnum
"""


def postgres_type(dtype: pl.DataType) -> str:
    if isinstance(dtype, pl.List):
        return f"{postgres_type(dtype.inner)}[]"  # type: ignore[arg-type]
    if dtype.base_type() not in _TYPES:
        raise PitdbError(f"pitdb knows no PostgreSQL type for {dtype}.")
    return _TYPES[dtype.base_type()]


@dataclass(frozen=True)
class TableShape:
    name: str
    table: ReleasedTable
    dtypes: pl.Schema

    @property
    def identifier(self) -> sql.Identifier:
        return sql.Identifier(self.table.schema, self.name)

    @property
    def checksum(self) -> str:
        """Changes with anything but the rows."""
        table = self.table
        return digest([str(self.dtypes), table.description, table.columns, table.key, table.dated_by, table.measures])

    def in_year(self, year: int) -> sql.Composed:
        """The rows of one file, as `partition_year` divides them."""
        assert self.table.dated_by
        column, by_day = sql.Identifier(self.table.dated_by), self.dtypes[self.table.dated_by] == pl.Date

        def start(year: int) -> date | datetime:
            return date(year, 1, 1) if by_day else as_instant(date(year, 1, 1))

        before_the_next = sql.SQL("{} < {}").format(column, start(year + 1))
        if year == FIRST_YEAR:
            return before_the_next
        return sql.SQL("{} >= {} and {}").format(column, start(year), before_the_next)

    def create_or_alter(self, connection: Connection) -> None:
        """A column that this release lacks stays, and holds nulls."""
        connection.execute(sql.SQL("create schema if not exists {}").format(sql.Identifier(self.table.schema)))
        connection.execute(sql.SQL("create table if not exists {} ()").format(self.identifier))
        existing, changes = self._existing(connection), []
        for name, dtype in self.dtypes.items():
            column, kind = sql.Identifier(name), postgres_type(dtype)
            if name not in existing:
                changes.append(sql.SQL("add column {} {}").format(column, sql.SQL(kind)))
            elif existing[name][0] != kind:
                changes.append(sql.SQL("alter column {} type {} using null").format(column, sql.SQL(kind)))
        loosened = [name for name, (_, required) in existing.items() if required]
        changes = [sql.SQL("alter column {} drop not null").format(sql.Identifier(name)) for name in loosened] + changes
        self._alter(connection, changes)

    def finish(self, connection: Connection) -> None:
        """What comes after the rows: nulls refused, comments, and the as-of function."""
        required = [sql.Identifier(column.name) for column in self.table.columns if not column.nullable]
        self._alter(connection, [sql.SQL("alter column {} set not null").format(column) for column in required])
        comments = [sql.SQL("comment on table {} is {}").format(self.identifier, self.table.description)]
        on_column = sql.SQL("comment on column {}.{} is {}")
        for column in self.table.columns:
            comments.append(on_column.format(self.identifier, sql.Identifier(column.name), column.description))
        connection.execute(sql.SQL("; ").join(comments))
        function = sql.Identifier(self.table.schema, f"{self.name}_as_of")
        connection.execute("set local check_function_bodies = off")  # It may name a table that comes later.
        connection.execute(_AS_OF.format(function, self.identifier, self._snapshot(connection).as_string(connection)))

    def _snapshot(self, connection: Connection) -> sql.Composed:
        """`visibility.current_at` in SQL. One plain query, so that the planner inlines it and uses the indexes."""
        hindsight = self.table.hindsight if "available_at" in self.dtypes else {}
        columns = sql.SQL(", ").join(
            sql.SQL("case when {} <= $1 then {} else {} end").format(
                sql.Identifier(hindsight[name]), sql.Identifier(name), self._value_of_the_day(name)
            )
            if name in hindsight
            else sql.Identifier(name)
            for name in self._existing(connection)
        )
        visible = "available_at <= $1" if "available_at" in self.dtypes else "true"
        if "superseded_at" in hindsight:
            visible += " and (superseded_at is null or superseded_at > $1)"
        return sql.SQL("select {} from {} where {}").format(columns, self.identifier, sql.SQL(visible))

    def _value_of_the_day(self, name: str) -> sql.Composable:
        """`visibility.with_values_of_the_day` in SQL."""
        column = name.removesuffix("_known_at")
        if self.name != "security" or column not in SECURITY_HISTORIES:
            return sql.NULL
        value = sql.Identifier(name if name == column else "available_at")
        return _OF_THE_DAY.format(value, sql.Identifier(self.table.schema, SECURITY_HISTORIES[column]))

    def _existing(self, connection: Connection) -> dict[str, tuple[str, bool]]:
        found = connection.execute(_COLUMNS, [self.identifier.as_string(connection)])
        return {name: (kind, required) for name, kind, required in found}

    def _alter(self, connection: Connection, changes: list[sql.Composed]) -> None:
        if changes:
            connection.execute(sql.SQL("alter table {} {}").format(self.identifier, sql.SQL(", ").join(changes)))
