"""A release of a tenth of the size in a PostgreSQL server of its own, on loopback."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import psycopg
from psycopg import sql

from benchmarks.bench import Bench
from benchmarks.measuring import Cost, at_most, require, side_by_side, timed
from pitdb.store.home import Home
from pitdb.store.parts import read_part
from pitdb.store.postgres.production import Production
from pitdb.store.postgres.rows import as_csv
from pitdb.store.postgres.server import Server
from pitdb.store.releases import Release, Releases
from pitdb.store.storage import Storage
from pitdb_tests.servers import Postgres

_SIZES = "select sum(pg_table_size(relid)), sum(pg_total_relation_size(relid)) from pg_stat_user_tables"
_CONSTRAINTS = "select creation, removal from pitdb_state.constraints order by creation ~ 'foreign key', creation"


def promotion(bench: Bench) -> Iterator[str]:
    storage = Home(bench.built_home(bench.tenth)).storage
    release = Releases(storage).get()
    files = _as_files(storage, release, bench.empty("csv"))
    with Postgres() as server:
        urls: list[str] = []

        def promote() -> Cost:
            urls.append(server.new_database())
            return timed(partial(Production(Server(urls[-1]), storage).publish, release))

        ours, bare = side_by_side(bench.runs, promote, lambda: _copy(urls[-1], files))
        require(not Production(Server(urls[-1]), storage).miscounted(release), "The copy has other rows.")
        with psycopg.connect(urls[-1]) as connection:
            heaps, with_indexes = map(int, connection.execute(_SIZES).fetchall()[0])
    shutil.rmtree(bench.work / "csv")
    parts = [part for table in release.tables.values() for part in table.parts]
    on_disk = sum(Path(storage.locate(part.key)).stat().st_size for part in parts)
    yield f"{sum(part.rows for part in parts):,} rows: promotion {ours.seconds:.1f} s, COPY {bare.seconds:.1f} s"
    yield f"times a bare COPY: {at_most(ours.seconds / bare.seconds, 1.3)}"
    yield f"Parquet {on_disk / 1e6:,.0f} MB, PostgreSQL {heaps / 1e6:,.0f} MB ({with_indexes / 1e6:,.0f} with indexes)"
    yield f"share of PostgreSQL's size, without its indexes: {at_most(on_disk / heaps, 0.25)}"


def _as_files(storage: Storage, release: Release, folder: Path) -> dict[Path, sql.Identifier]:
    files = {}
    for name, table in release.tables.items():
        with (folder / name).open("w", encoding="utf-8") as file:
            file.writelines(text for part in table.parts for text in as_csv(read_part(storage, part)))
        files[folder / name] = sql.Identifier(table.schema, name)
    return files


def _copy(url: str, files: dict[Path, sql.Identifier]) -> Cost:
    """Ready-made CSV into the emptied tables. As in a first promotion, keys, indexes and constraints follow it."""

    def copy_all() -> None:
        with connection.transaction():
            for path, table in files.items():
                statement = sql.SQL("copy {} from stdin (format csv)").format(table)
                with path.open("rb") as file, connection.cursor().copy(statement) as copy:
                    shutil.copyfileobj(file, copy)
            for creation, _ in constraints:
                connection.execute(creation)

    with psycopg.connect(url, autocommit=True) as connection:
        constraints = connection.execute(_CONSTRAINTS).fetchall()
        for _, removal in reversed(constraints):
            connection.execute(removal)
        connection.execute(sql.SQL("truncate {}").format(sql.SQL(", ").join(files.values())))
        return timed(copy_all)
