"""A DuckDB database that follows the current release."""

from pathlib import Path

import dagster as dg
from dagster_duckdb import DuckDBResource

from pitdb.engine.workspace import Workspace
from pitdb.orchestration.release_asset import release
from pitdb.reader.analytics import SCHEMA, describe_release, views
from pitdb.reader.stored import Stored
from pitdb.store.home import Home
from pitdb.store.releases import Releases
from pitdb.store.storage import LocalStorage

DATABASE = "pitdb.duckdb"


def duckdb_resource(home: Home) -> DuckDBResource:
    """A draft that then replaces the database, because a client that has the file open holds its lock."""
    return DuckDBResource(database=str(home.path / f".draft-{DATABASE}"))


def write_database(home: Home, duckdb: DuckDBResource) -> Path | None:
    """None for a home on S3, which DuckDB reaches only through an extension that it would have to download."""
    if not isinstance(home.storage, LocalStorage):
        return None
    draft = Path(duckdb.database)
    for leftover in (draft, Path(f"{draft}.wal")):
        leftover.unlink(missing_ok=True)
    with duckdb.get_connection() as connection:
        describe_release(connection, Stored(home.storage, Releases(home.storage).get(None)))
    return draft.replace(home.path / DATABASE)


@dg.asset(key=[SCHEMA, "duckdb"], deps=[release], group_name="release", kinds={"duckdb"})
def analytics(duckdb: DuckDBResource, workspace: dg.ResourceParam[Workspace]) -> dg.MaterializeResult[None]:
    """The release's tables as DuckDB views, with daily returns and the 20-day moving average in `price_analytics`."""
    path = write_database(workspace.home, duckdb)
    sql = {name: dg.MetadataValue.md(f"```sql\n{text}```") for name, text in views().items()}
    return dg.MaterializeResult(metadata={"path": str(path or "none: the home is not on a local disk"), **sql})
