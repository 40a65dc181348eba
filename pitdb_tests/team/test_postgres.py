import os
import threading
from datetime import UTC, date, datetime

import msgspec
import polars as pl
import psycopg
import pytest

import pitdb
from pitdb.engine.catalog import built_in
from pitdb.errors import PitdbError, ReleaseRefused
from pitdb.release.postgres_sync import mend, serve
from pitdb.release.promotion import promote, roll_back
from pitdb.store.home import POSTGRES_VARIABLE, Home
from pitdb.store.parts import write_part
from pitdb.store.postgres.table_shape import postgres_type
from pitdb.store.releases import ReleasedColumn, ReleasedTable, Releases
from pitdb_tests import tiny
from pitdb_tests.forks import command, die
from pitdb_tests.servers import PASSWORD
from pitdb_tests.team.comparing import assert_same_rows, one

SERVED = "select id from pitdb_state.release"
PRICES = "select count(*) from prices"


def with_table(home, name, rows, key=()):
    """The current release, with one more table or another version of one."""
    release = Releases(home.storage).get()
    columns = [ReleasedColumn(each, "It's 100% invented.", None) for each in rows.columns]
    parts = [write_part(home.storage, f"tables/{name}", rows, 0)]
    table = ReleasedTable("public", "Invented.", columns, list(key), None, parts)
    return msgspec.structs.replace(release, tables=release.tables | {name: table})


def test_every_declared_column_has_a_type():
    assert all(postgres_type(dtype) for table in built_in().released_tables.values() for dtype in table.schema.values())


def test_a_promotion_copies_only_the_changed_years_and_a_rollback_undoes_it(copy_of, database):
    mend(home := copy_of("built"))
    first = one(database, SERVED)
    versions = "select xmin::text, count(*) from prices where date < '2021-01-01' group by 1"
    untouched = database.execute(versions).fetchall()
    database.execute("create view mine as select * from prices_as_of('2030-01-01'); grant select on prices to public")

    assert promote(home).id == one(database, SERVED) != first
    assert database.execute(versions).fetchall() == untouched
    assert_same_rows(database, pitdb.connect(home.path))
    assert one(database, "select count(distinct security_id) from mine") == 2

    assert roll_back(home).id == one(database, SERVED) == first
    assert_same_rows(database, pitdb.connect(home.path))
    assert one(database, "select count(distinct security_id) from mine") == 1
    assert one(database, "select '=r/owner' = any(relacl::text[]) from pg_class where relname = 'prices'")


def test_a_later_release_adds_tables_and_columns_under_a_users_views(copy_of, database):
    home, rows = copy_of("first"), pl.DataFrame({"id": [1, None], "old": ["a", "b"]})
    serve(home, with_table(home, "extra", rows, ["id"]))
    database.execute("create view mine as select * from extra_as_of(now())")
    serve(home, with_table(home, "extra", rows.select(new=2.5, id="id", old="old"), ["id", "old"]))
    assert database.execute("select new, old from extra_as_of(now())").fetchall() == [(2.5, "a"), (2.5, "b")]
    assert database.execute("select * from mine").fetchall() == [(1, "a"), (None, "b")]
    with pytest.raises(psycopg.errors.UniqueViolation):
        database.execute("insert into extra (id, old) values (null, 'b')")

    serve(home, with_table(home, "extra", rows, ["id"]))
    assert database.execute("select new, old from extra").fetchall() == [(None, "a"), (None, "b")]
    serve(home, Releases(home.storage).get())
    assert one(database, "select count(*) from mine") == 0


def test_awkward_text_and_numbers_arrive_as_they_are(copy_of, database):
    texts = ["Robert'); drop table prices;--", '=1+"2"', "", None, "a,b\r\n\\.\nc", "\\N", "NULL", "Société 株"]
    numbers = [0.1 + 0.2, 1e-300, -1.7976931348623157e308, None, 0.0, 1e22, float("inf"), 5.0]
    rows = pl.DataFrame({"text": texts, "number": numbers, "texts": [texts, [], None, *[texts[:2]] * 5]})
    serve(home := copy_of("first"), with_table(home, "extra", rows))
    assert database.execute("select * from extra").fetchall() == rows.rows()
    serve(home, with_table(home, "extra", pl.DataFrame({"text": ["a\0b"]})))
    assert one(database, "select text from extra") == "a\ufffdb"


@pytest.mark.parametrize("isolation", ["read committed", "repeatable read"])
def test_a_looping_reader_sees_the_old_release_or_the_new(copy_of, database, isolation):
    mend(home := copy_of("second"))
    counts = f"select ({SERVED}), ({PRICES}), (select count(*) from security), (select count(*) from daily_returns)"
    whole, seen, stop = {database.execute(counts).fetchone()}, set(), threading.Event()

    def read():
        with psycopg.connect(os.environ[POSTGRES_VARIABLE], autocommit=True) as reader:
            while not stop.wait(0.002):
                reader.execute(f"begin isolation level {isolation}; select 1")
                stop.wait(0.002)
                seen.add(reader.execute(counts).fetchone())
                reader.execute("commit")

    (reader := threading.Thread(target=read)).start()
    try:
        for release in Releases(home.storage).all() * 2:
            serve(home, release, afresh=True)
            whole.add(database.execute(counts).fetchone())
    finally:
        stop.set()
        reader.join()
    assert seen == whole
    assert len(whole) == 2


def test_a_snapshot_that_began_before_a_promotion_keeps_its_rows(copy_of, database):
    mend(home := copy_of("built"))
    before = one(database, PRICES)
    database.execute("begin isolation level repeatable read; select 1")
    promote(home)
    assert one(database, PRICES) == before
    database.execute("commit")
    assert one(database, PRICES) > before


def test_rows_that_do_not_arrive_stop_the_promotion_in_both_places(copy_of, database):
    mend(home := copy_of("built"))
    first, before = one(database, SERVED), one(database, PRICES)
    database.execute("""
        create function swallow() returns trigger language plpgsql as 'begin return null; end';
        create trigger swallow before insert on prices for each row when (new.close < 51) execute function swallow()
    """)
    with pytest.raises(ReleaseRefused, match=r"kept \d+ of the \d+ rows of prices"):
        promote(home)
    assert (one(database, SERVED), one(database, PRICES)) == (first, before)
    assert Releases(home.storage).ids() == [first] == [pitdb.connect(home.path).release]


def test_a_release_that_breaks_a_constraint_is_refused_by_name(copy_of, database):
    mend(home := copy_of("first"))
    with pytest.raises(ReleaseRefused, match=r"extra_names_a_security.*\(999999\) is not present"):
        serve(home, with_table(home, "extra", pl.DataFrame({"security_id": [999_999]})))
    assert one(database, "select to_regclass('extra')") is None


def test_the_reader_role_reads_and_cannot_write(copy_of, database):
    mend(copy_of("first"))
    database.execute("set role pitdb_reader")
    assert one(database, "select count(*) from public.prices_as_of('2020-12-02 16:00 America/New_York')") == 2
    assert one(database, "select count(*) from meta.manifest") == 2
    for statement in ("delete from prices", "delete from pitdb_state.release", "create table mine ()"):
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            database.execute(statement)


def test_the_as_of_function_uses_the_indexes(copy_of, database):
    mend(copy_of("first"))
    database.execute("set enable_seqscan = off")
    plan = database.execute("explain select * from prices_as_of('2020-12-02')").fetchall()
    assert "prices_by_availability" in str(plan)


def test_a_kill_between_the_two_halves_is_named_and_mended_by_the_next_command(copy_of, database):
    mend(home := copy_of("built"))
    first = one(database, SERVED)
    command("promote", home=home.path, fault=(die, "releases/current", 0), expect=-9)
    second = one(database, SERVED)
    assert second != first == pitdb.connect(home.path).release

    assert f"PostgreSQL has release {second}, but {first} is current" in command("releases", home=home.path).stderr
    assert one(database, SERVED) == first
    assert_same_rows(database, pitdb.connect(home.path))
    tables = database.execute("select table_schema from information_schema.tables where table_name = 'event_logs'")
    assert tables.fetchall() == [("dagster",)]
    assert not [path for path in home.path.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()]


def test_a_dropped_database_is_rebuilt_from_raw_alone(copy_of, stages, postgres, monkeypatch):
    monkeypatch.setenv(POSTGRES_VARIABLE, url := postgres.new_database())
    mend(home := copy_of("second"))
    name = url.rpartition("/")[2]
    postgres.run(f"drop database {name}")
    (bare := home.path.with_name("bare")).mkdir()
    (home.path / "raw").rename(bare / "raw")
    assert "does not exist. Create it" in command("rebuild", home=bare, expect=1).stderr

    postgres.run(f"create database {name}")
    command("rebuild", home=bare)
    with psycopg.connect(url) as database:
        assert_same_rows(database, pitdb.connect(stages / "second"))
        assert one(database, "select min(date) from trading_calendar") < date(2000, 1, 1)


def test_verify_finds_rows_that_someone_deleted(copy_of, database):
    mend(home := copy_of("first"))
    database.execute("delete from prices where date = '2020-12-01'")
    assert "wrong number of rows in prices." in command("verify", home=home.path, expect=1).stdout


def test_another_home_cannot_take_over_the_database(copy_of, database, tmp_path):
    mend(copy_of("first"))
    tiny.adopt(trial := Home(tmp_path / "trial"), "CCC.csv", tiny.daily_csv(), datetime.now(UTC), symbol="CCC")
    with pytest.raises(PitdbError, match="of another archive"):
        mend(trial)


def test_a_stopped_postgres_is_named_and_loses_nothing(copy_of, postgres, monkeypatch):
    monkeypatch.setenv(POSTGRES_VARIABLE, url := postgres.new_database())
    mend(home := copy_of("built"))
    first = pitdb.connect(home.path).release
    postgres.stop()
    try:
        said = command("promote", home=home.path, expect=1).stderr
        assert pitdb.connect(home.path).release == first
    finally:
        postgres.start()
    assert f"PostgreSQL at 127.0.0.1:{postgres.port}" in said
    assert "Nothing is lost" in said
    assert PASSWORD not in said
    with psycopg.connect(url) as database:
        assert promote(home).id == one(database, SERVED) != first


@pytest.mark.parametrize("password", ["sec@ret", "sec/ret", "sec%ret"])
def test_a_malformed_url_is_refused_without_being_shown(monkeypatch, tmp_path, password):
    monkeypatch.setenv(POSTGRES_VARIABLE, f"postgresql://me:{password}@127.0.0.1/pitdb")
    with pytest.raises(PitdbError, match="must read postgresql://") as refusal:
        _ = Home(tmp_path).postgres
    assert "sec" not in str(refusal.value)
