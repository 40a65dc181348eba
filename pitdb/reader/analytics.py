"""The views in `sql/analytics`, each named after its file."""

from functools import cache
from typing import TYPE_CHECKING

from pitdb.reader.stored import Stored
from pitdb.shipped import shipped

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

SCHEMA = "analytics"


@cache
def views() -> dict[str, str]:
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted(shipped("sql/analytics").glob("*.sql"))}


def create_view(connection: "DuckDBPyConnection", name: str) -> None:
    connection.execute(f'create view "{name}" as {views()[name]}')
    connection.execute(f"create schema if not exists {SCHEMA}")
    connection.execute(f'create view {SCHEMA}."{name}" as from main."{name}"')


def describe_release(connection: "DuckDBPyConnection", stored: Stored) -> None:
    """Views on a release's Parquet files and the analytics on those, for any DuckDB client. Nothing is copied."""
    for name in stored.release.tables:
        connection.read_parquet(stored.files(name), hive_partitioning=False).create_view(name)
    for name in views():
        create_view(connection, name)
    connection.execute("create table release as select ? as id", [stored.release.id])
