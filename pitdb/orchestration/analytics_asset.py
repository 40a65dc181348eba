"""A DuckDB database that follows the current release."""

import dagster as dg
from dagster_duckdb import DuckDBResource

from pitdb.engine.workspace import Workspace
from pitdb.orchestration.release_asset import release
from pitdb.reader.analytics import SCHEMA, views
from pitdb.release.duckdb_file import DRAFT, write_database
from pitdb.store.home import Home


def duckdb_resource(home: Home) -> DuckDBResource:
    return DuckDBResource(database=str(home.path / DRAFT))


@dg.asset(key=[SCHEMA, "duckdb"], deps=[release], group_name="release", kinds={"duckdb"})
def analytics(duckdb: DuckDBResource, workspace: dg.ResourceParam[Workspace]) -> dg.MaterializeResult[None]:
    """The release's tables as DuckDB views, with daily returns and the 20-day moving average in `price_analytics`."""
    path = write_database(workspace.home, duckdb.get_connection)
    sql = {name: dg.MetadataValue.md(f"```sql\n{text}```") for name, text in views().items()}
    return dg.MaterializeResult(metadata={"path": str(path or "none: the home is not on a local disk"), **sql})
