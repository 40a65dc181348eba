"""SQL over a release. DuckDB reads the same lazy frames that `table()` gives, so the two cannot disagree."""

import re
from datetime import datetime

import duckdb
import polars as pl

from pitdb.clock.instants import NEW_YORK
from pitdb.errors import UsageError, suggest
from pitdb.reader import analytics
from pitdb.reader.stored import Stored

_OFFLINE: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
}


def run_query(stored: Stored, query: str, instant: datetime | None) -> pl.DataFrame:
    tables = stored.release.tables
    words = set(re.findall(r"\w+", query.lower()))
    lists_tables = words & {"show", "information_schema", "duckdb_views", "duckdb_columns"}
    views = [name for name in analytics.views() if lists_tables or name in words]
    words |= {word for name in views for word in re.findall(r"\w+", analytics.views()[name])}
    with duckdb.connect(config=_OFFLINE) as connection:
        connection.execute(f"set timezone = '{NEW_YORK}'")
        for name in tables.keys() if lists_tables else words & tables.keys():
            connection.register(name, stored.at(name, instant))
            connection.execute(f'create schema if not exists "{tables[name].schema}"')
            connection.execute(f'create view "{tables[name].schema}"."{name}" as from temp."{name}"')
        for name in views:
            analytics.create_view(connection, name)
        try:
            result = connection.sql(query)
            rows: pl.DataFrame = pl.DataFrame() if result is None else result.pl()
        except duckdb.Error as error:
            if missing := re.search(r'Table with name "?(\w+)"? does not exist', str(error)):
                hint = suggest(missing[1], [*tables, *analytics.views()])
                raise UsageError(f"There is no table {missing[1]!r}.{hint}") from None
            raise UsageError(str(error)) from None
    return rows.with_columns(pl.col(pl.Datetime(time_zone="*")).dt.convert_time_zone("UTC"))
