"""SQL over a release. DuckDB reads the same lazy frames that `table()` gives, so the two cannot disagree."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

import duckdb
import polars as pl

from pitdb.clock.instants import NEW_YORK
from pitdb.errors import UsageError, suggest
from pitdb.reader import analytics
from pitdb.reader.stored import Stored

_NONE: Mapping[str, Any] = {}
_OFFLINE: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
}
_GAINED = {"factor_panel": ("symbol", "date"), "earnings_spine": ("symbol",), "options_snapshots": ("symbol",)}
"""Columns that a query for an earlier release may know only as another table's, such as `symbol_history`'s."""


def run_query(
    stored: Stored,
    query: str,
    instant: datetime | None,
    frames: Mapping[str, Any] = _NONE,
    variables: Mapping[str, Any] = _NONE,
) -> pl.DataFrame:
    """The result. `frames` are the user's own, and so are those among the `variables` whose names no table has."""
    tables = stored.release.tables
    own = _own_frames(query, {*tables, *analytics.views()}, frames, variables)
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
        for name, frame in own.items():
            connection.register(name, frame)
        for name in views:
            analytics.create_view(connection, name)
        try:
            rows = _answer(
                connection, query, {name: stored.at(name, instant) for name in words & tables.keys() & _GAINED.keys()}
            )
        except duckdb.Error as error:
            if missing := re.search(r'Table with name "?(\w+)"? does not exist', str(error)):
                hint = suggest(missing[1], [*tables, *analytics.views()])
                raise UsageError(f"There is no table {missing[1]!r}.{hint}") from None
            raise UsageError(str(error)) from None
    return rows.with_columns(pl.col(pl.Datetime(time_zone="*")).dt.convert_time_zone("UTC"))


def _answer(connection: duckdb.DuckDBPyConnection, query: str, extracts: Mapping[str, pl.LazyFrame]) -> pl.DataFrame:
    """The query's rows. Where a name is ambiguous, a column that an extract has gained gives way."""
    try:
        result = connection.sql(query)
    except duckdb.BinderException as error:
        if not (extracts and "Ambiguous reference" in str(error)):
            raise
        for name, extract in extracts.items():
            connection.register(name, extract.drop(_GAINED[name], strict=False))
        try:
            result = connection.sql(query)
        except duckdb.Error:
            raise error from None
    rows: pl.DataFrame = pl.DataFrame() if result is None else result.pl()
    return rows


def _own_frames(query: str, taken: set[str], frames: Mapping[str, Any], variables: Mapping[str, Any]) -> dict[str, Any]:
    def is_frame(value: object) -> bool:
        return type(value).__name__ in ("DataFrame", "LazyFrame")

    for name, frame in frames.items():
        if name.lower() in taken or not is_frame(frame):
            raise UsageError(f"{name} must be a Polars or pandas frame, under a name that no table has.")
    named = (word for word in re.findall(r"\w+", query) if word.lower() not in taken and is_frame(variables.get(word)))
    return {**{word: variables[word] for word in named}, **frames}
