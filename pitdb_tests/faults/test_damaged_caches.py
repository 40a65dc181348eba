"""All but `raw/` can be made again, and is, with one line that says so."""

import os
import sqlite3

import duckdb
import pytest

from pitdb.cli.error_messages import explanation
from pitdb.crawl.scoping import Known
from pitdb.release.duckdb_file import DATABASE, mend_database, write_database
from pitdb.release.promotion import promote
from pitdb.store.home import Home
from pitdb.store.releases import Pointer, Releases
from pitdb.store.sqlite_files import discard_damaged
from pitdb.store.verify import verify_parts
from pitdb_tests import tiny
from pitdb_tests.forks import command
from pitdb_tests.team.comparing import checksums, second_file


def cut_short(path):
    path.chmod(0o644)
    os.truncate(path, path.stat().st_size // 2)


def spoil(home, pattern, damage=cut_short):
    paths = list(home.path.glob(pattern))
    assert paths
    for path in paths:
        damage(path)


def lines_about_damage(text):
    return [line for line in text.splitlines() if "made again" in line]


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("parsed/*/*.parquet", os.unlink),
        ("parsed/alphavantage.json", cut_short),
        ("dev/prices.json", cut_short),
        ("tables/prices/*.parquet", cut_short),
    ],
)
def test_an_update_over_damaged_files_ends_in_the_same_sound_release(first, stages, caplog, pattern, damage):
    spoil(first, pattern, damage)
    second_file(first)
    tiny.build(first)
    release = promote(first)
    assert len(lines_about_damage(caplog.text)) == 1
    assert verify_parts(first.storage, release.parts).damaged == []
    assert checksums(first.path, but=["manifest"]) == checksums(stages / "second", but=["manifest"])


def test_an_import_over_damaged_bars_and_a_damaged_history_of_runs_goes_through(first, stages):
    spoil(first, "parsed/bars/*.parquet")
    (first.path / "dagster/history").mkdir(parents=True)
    (first.path / "dagster/history/runs.db").write_text("not a database, " * 100)
    done = command("import", stages / "BBB.csv", "--symbol", "BBB", "--captured", "2022-05-31", home=first.path)
    assert done.stderr.count("parsed/bars/") == done.stderr.count("runs.db") == 1
    assert checksums(first.path)["prices"] == checksums(stages / "second")["prices"]


def test_a_crawl_plans_from_a_table_that_was_damaged(first):
    spoil(first, "tables/symbol_history/*.parquet")
    assert Known(first, {}).table("symbol_history").collect()["symbol"].to_list() == ["AAA"]


def test_damage_deep_in_a_sqlite_file_is_found_by_the_thorough_check(tmp_path):
    with sqlite3.connect(file := tmp_path / "runs.db") as connection:
        connection.execute("create table runs as select zeroblob(100000)")
    connection.close()
    assert not discard_damaged([file], "It", thorough=True)
    file.write_bytes(file.read_bytes()[:8192].ljust(file.stat().st_size, b"\xff"))
    assert discard_damaged([file], "It", thorough=True)
    assert not file.exists()


def test_an_error_that_is_the_cause_of_its_own_cause_is_explained():
    one, other = OSError("no such file"), RuntimeError()
    one.__context__, other.__cause__ = other, one
    assert explanation(one) == "no such file"


def served(home):
    with duckdb.connect(home.path / DATABASE, read_only=True) as database:
        return database.execute("select id, (select count(*) from prices) from release").fetchone()


def test_the_next_command_brings_duckdb_to_the_release_that_a_killed_one_promoted(copy_of):
    releases = Releases((home := copy_of("second")).storage)
    old, new = releases.all()
    releases.point_to(Pointer(old.id))
    write_database(home)
    releases.point_to(Pointer(new.id))
    assert len(lines_about_damage(command("sql", "select 1", home=home.path).stderr)) == 1
    assert served(home) == (new.id, 60)


def test_duckdb_in_a_moved_home_reads_that_homes_files_and_is_written_once(first, tmp_path, caplog):
    write_database(first)
    moved = Home(first.path.rename(tmp_path / "moved"))
    for _ in range(2):
        mend_database(moved)
    assert len(lines_about_damage(caplog.text)) == 1
    assert served(moved)[1] == 41
