"""The whole path on real files. Other topics' figures are in the files beside this one."""

import shutil
from datetime import date

import polars as pl
import pytest

import pitdb
from pitdb.store.home import Home
from pitdb.store.releases import Releases
from pitdb_tests import support, tiny
from pitdb_tests.forks import command


def checksums(home):
    return {name: table.checksum for name, table in Releases(Home(home).storage).get().tables.items()}


def row(db, table, symbol, **where):
    return (
        db.history(table).filter(security_id=db.resolve(symbol, on="2023-06-01"), **where).collect().row(0, named=True)
    )


def test_the_reaction_to_a_report_after_the_close_is_on_the_next_day(starter):
    report = row(starter, "earnings_spine", "AAPL", report_date=date(2023, 8, 3))
    assert (report["timing"], report["reaction_date"]) == ("after_close", date(2023, 8, 4))
    assert report["reaction_ret"] == pytest.approx(-0.04802, abs=5e-6)


def test_a_snapshot_hides_the_reaction_until_its_close(starter):
    def reactions(time):
        spine = starter.as_of(time).table("earnings_spine")
        return spine.filter(security_id=starter.resolve("AAPL"), report_date=date(2023, 8, 3)).collect()["reaction_ret"]

    assert reactions("2023-08-03 16:30").is_empty()
    assert reactions("2023-08-04 15:59").to_list() == [None]
    assert reactions("2023-08-04 16:00").null_count() == 0


def test_the_implied_move_is_there_only_where_the_chain_is(starter):
    before, after = (
        row(starter, "options_snapshots", "AAPL", report_date=date(2023, 8, 3), day=day) for day in (-1, 1)
    )
    assert before["implied_move"] == pytest.approx(0.03710, abs=5e-6)
    assert (after["implied_move"], after["missing_reason"]) == (None, "no chain")


def test_every_parsed_row_is_accounted_for(starter, starter_home):
    counts = starter.history("load_counts").collect()
    logged = dict(starter.history("ingest_log").group_by("table_name").len().collect().rows())
    assert {"prices", "xbrl_facts", "filings", "earnings", "option_quotes"} <= set(
        counts.filter(pl.col("loaded") > 0)["table_name"]
    )
    for name, parsed, loaded, duplicate, rejected, overruled in counts.rows():
        assert parsed == loaded + duplicate + rejected + overruled
        assert loaded == tiny.dev(Home(starter_home), name).height
        assert rejected == logged.get(name, 0)


def test_importing_the_same_files_again_changes_nothing(starter_home, corpus):
    before = Releases(Home(starter_home).storage).ids()
    done = support.pitdb("import", "--list", corpus / "starter.tsv", home=starter_home)
    assert "Archived 0 new files" in done.stdout
    assert Releases(Home(starter_home).storage).ids() == before


def test_two_halves_and_a_rebuild_from_raw_alone_give_the_same_checksums_and_ids(corpus, tmp_path):
    listed = pl.read_csv(corpus / "starter.tsv", separator="\t").with_columns(path=f"{corpus}/" + pl.col("path"))
    listed = listed.filter(pl.col("path").str.contains("META|1326801|320193.json|AAPL_compact|AAPL_2026|splits/"))
    for half in (0, 1):
        listed.gather_every(2, offset=half).write_csv(tmp_path / "half.tsv", separator="\t")
        command("import", "--list", tmp_path / "half.tsv", home=tmp_path / "halves")
    shutil.copytree(tmp_path / "halves" / "raw", tmp_path / "rebuilt" / "raw")
    support.pitdb("rebuild", home=tmp_path / "rebuilt")

    assert checksums(tmp_path / "rebuilt") == checksums(tmp_path / "halves")
    assert Home(tmp_path / "rebuilt").storage.keys("raw") == Home(tmp_path / "halves").storage.keys("raw")
    assert pitdb.connect(tmp_path / "rebuilt").resolve("AAPL") == pitdb.connect(tmp_path / "halves").resolve("AAPL")
