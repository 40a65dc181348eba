"""PostgreSQL with a whole market in it: the same answers as DuckDB, and constraints that hold against anyone."""

import psycopg
import pytest
from psycopg import errors

import pitdb
from pitdb.release.postgres_sync import mend
from pitdb.store.home import POSTGRES_VARIABLE, Home
from pitdb_tests.team.comparing import assert_same_rows, one

pytestmark = pytest.mark.xdist_group("served")

# Each statement copies a row, with what is named here changed.
BREACHES = [
    ("prices", "date = '2031-01-02'", "never_available_before_what_it_measures"),
    ("prices", "security_id = -1", "prices_names_a_security"),
    ("prices", "volume = 1", "prices_key"),
    ("symbol_history", "security_id = -1, symbol = 'NOBODY'", "symbol_history_names_a_security"),
    ("symbol_history", "security_id = security_id + 1, start_date = start_date - 1", "one_security_for_a_symbol"),
    *(
        (table, "item = 'assets', period_end = '2031-03-31', available_at = '2031-03-31 23:59-04'", "at_its_period_end")
        for table in ("fundamentals", "original_filings")
    ),
]


@pytest.fixture(scope="module", params=["demo_home", "starter_home"])
def served(request, postgres):
    home, url = request.getfixturevalue(request.param), postgres.new_database()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(POSTGRES_VARIABLE, url)
        mend(Home(home))
    with psycopg.connect(url, autocommit=True) as database:
        yield database, pitdb.connect(home)


def test_postgres_and_duckdb_give_the_same_snapshots(served):
    database, release = served
    superseded = one(database, "select min(superseded_at) from fundamentals")
    ended = one(database, "select max(end_known_at) from symbol_history")
    assert superseded
    assert ended
    for instant in (superseded - superseded.resolution, superseded, ended - ended.resolution, ended):
        assert_same_rows(database, release, instant)


@pytest.mark.parametrize(("table", "change", "constraint"), BREACHES)
def test_a_constraint_refuses_a_direct_insert(served, table, change, constraint):
    database, _ = served
    with database.transaction(force_rollback=True):
        database.execute(f"create temp table bad as select * from {table} limit 1; update bad set {change}")
        with pytest.raises(errors.IntegrityError, match=constraint):
            database.execute(f"insert into {table} select * from bad")


def test_nothing_links_the_archive_to_a_security_and_no_row_holds_json(served):
    database, _ = served
    linked = "select array_agg(distinct connamespace::regnamespace::text) from pg_constraint where contype = 'f'"
    assert "archive" not in one(database, linked)
    holders = "select distinct table_schema::text from information_schema.columns where data_type like 'json%'"
    assert database.execute(holders).fetchall() == [("pitdb_state",)]
