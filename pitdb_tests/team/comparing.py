from datetime import date

import polars as pl
from polars.testing import assert_frame_equal

from pitdb.engine.catalog import built_in
from pitdb.store.home import storage_at
from pitdb.store.releases import Releases
from pitdb_tests import tiny


def one(database, query):
    return database.execute(query).fetchone()[0]


def checksums(place, but=()):
    tables = Releases(storage_at(place)).get().tables
    return {name: table.checksum for name, table in tables.items() if name not in but}


def assert_same_rows(database, release, instant=None):
    """Every table in PostgreSQL against the same one through DuckDB: as stored, or as of an instant."""
    database.execute("set timezone = 'UTC'")
    for name, table in built_in().released_tables.items():
        expected = (release.as_of(instant) if instant else release).sql(f"select * from {name}")
        source = f"{table.full_name}_as_of(%s)" if instant else table.full_name
        rows = database.execute(f"select * from {source}", [instant] if instant else None, binary=True).fetchall()
        assert_frame_equal(
            pl.DataFrame(rows, schema=expected.schema, orient="row"), expected, check_row_order=False, check_exact=True
        )


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.chmod(0o644)
    path.write_bytes(content)


def second_file(home):
    tiny.adopt(home, "BBB.csv", tiny.daily_csv(first=date(2021, 1, 4), price=50), symbol="BBB")
