"""A wrong import can be taken back."""

import gzip
from datetime import UTC, date, datetime

import polars as pl
import pytest

import pitdb
from pitdb.engine.reset import forget_build
from pitdb.engine.workspace import Workspace
from pitdb.errors import PitdbError, ReleaseRefused, UsageError
from pitdb.ingest.importing import Wanted, import_files
from pitdb.ingest.withdrawing import withdraw
from pitdb.release.promotion import dev_tables, promote
from pitdb.release.reproduction import reproduced
from pitdb.sources.registry import endpoints
from pitdb.store.releases import Releases, checksum_of
from pitdb.store.withdrawals import ENDPOINT, SOURCE
from pitdb_tests import tiny
from pitdb_tests.forks import command
from pitdb_tests.team.comparing import checksums

RIGHT, WRONG = tiny.daily_csv(), tiny.daily_csv(last=date(2021, 3, 31), price=50)
LATER = datetime(2022, 7, 1, tzinfo=UTC)
NO_SPLITS = "effective_date,split_factor\n"


def first_closes(home):
    """By symbol."""
    prices = tiny.build_only(home, "prices").join(tiny.dev(home, "symbol_history"), on="security_id")
    return dict(prices.sort("date").group_by("symbol").agg(pl.first("close")).iter_rows())


def out(home):
    records = Workspace(home).parsed.withdrawn.values()
    return [(record.action, record.reading.symbol, record.reading.basis) for record in records]


def test_another_stocks_file_is_named_then_withdrawn_and_every_release_can_be_reproduced(first, tmp_path):
    before = checksums(first.path)
    (wrong := tmp_path / "WMT.csv").write_text(WRONG)
    said = command("import", wrong, "--symbol", "AAA", home=first.path).stderr
    assert "WMT.csv (" in said
    assert "overrules 41 closes of AAA in AAA.csv" in said
    spoiled = Releases(first.storage).get()

    sha256 = said.partition("pitdb withdraw ")[2].split()[0]
    assert "Withdrew WMT.csv" in command("withdraw", sha256, "--reason", "not AAA's", home=first.path).stdout
    assert {name for name, now in checksums(first.path).items() if now != before[name]} == {
        "manifest",
        "withdrawals",
        "load_counts",
    }
    seen = pitdb.connect(first.path).as_of().sql("select name, symbol, reason, is_in_force from meta.withdrawals")
    assert seen.rows() == [("WMT.csv", "AAA", "not AAA's", True)]
    assert "4 matched, 0 missing, 0 mismatched, 0 unlisted" in command("verify", home=first.path).stdout
    with reproduced(first, spoiled) as workspace:
        assert checksum_of(dev_tables(workspace)) == spoiled.checksum
    forget_build(first)
    tiny.build(first)
    assert checksum_of(dev_tables(Workspace(first))) == Releases(first.storage).get().checksum


def test_a_withdrawn_file_stays_out_when_imported_again_until_that_is_undone(home):
    tiny.adopt(home, "a.csv", RIGHT, symbol="AAA")
    tiny.adopt(home, "b.csv.gz", gzip.compress(WRONG.encode()), LATER, symbol="AAA")
    assert len(withdraw(home, str(home.path.parent / "b.csv.gz"), "a mistake")) == 1
    [refused] = tiny.adopt(home, "b.csv", WRONG, None, symbol="AAA").refused
    assert "withdrawn (a mistake)" in refused.cause
    assert first_closes(home) == {"AAA": 100}
    withdraw(home, "b.csv", "it was right", undo=True)
    assert first_closes(home) == {"AAA": 50}


def test_importing_with_another_symbol_replaces_the_reading_and_so_does_going_back(home):
    tiny.adopt(home, "a.csv", RIGHT, symbol="AAA")
    assert len(tiny.adopt(home, "a.csv", RIGHT, symbol="BBB").replaced) == 1
    assert first_closes(home) == {"BBB": 100}
    tiny.adopt(home, "a.csv", RIGHT, symbol="AAA")
    assert first_closes(home) == {"AAA": 100}
    assert tiny.dev(home, "security")["security_id"].to_list() == [1, 2]


def test_importing_with_another_basis_replaces_the_reading(home):
    tiny.adopt(home, "a.csv", RIGHT, symbol="AAA", basis="raw")
    tiny.adopt(home, "renamed.csv", RIGHT, symbol="AAA", basis="total")
    assert out(home) == [("replaced", "AAA", "raw")]


def test_a_date_replaces_an_undated_reading_and_the_security_keeps_its_id(home):
    tiny.adopt(home, "a.csv", RIGHT, None, symbol="AAA")
    tiny.build_only(home, "security")
    tiny.adopt(home, "a.csv", RIGHT, symbol="AAA")
    assert out(home) == [("replaced", "AAA", None)]
    assert tiny.build_only(home, "symbol_history").select("symbol", "security_id").rows() == [("AAA", 1)]


def test_the_right_file_wins_when_imported_again_but_a_repeated_import_changes_nothing(home):
    for name, content in (("a.csv", RIGHT), ("b.csv", WRONG), ("a.csv", RIGHT)):
        assert tiny.adopt(home, name, content, None, symbol="AAA").new == 1
    assert first_closes(home) == {"AAA": 100}
    both = [Wanted(home.path.parent / name, params={"symbol": "AAA"}) for name in ("a.csv", "b.csv")]
    assert import_files(home, both).new == 0


def test_the_same_empty_list_is_a_fact_about_each_stock_and_can_be_withdrawn_for_one(home):
    for symbol in ("AAA", "BBB"):
        assert tiny.adopt(home, "splits.csv", NO_SPLITS, symbol=symbol).new == 1
    assert out(home) == []
    withdraw(home, "splits.csv", "it did split", "bbb")
    assert out(home) == [("withdrawn", "BBB", None)]


@pytest.mark.parametrize(("file", "says"), [("other.csv", "does not have"), ("a.csv", "could be 2 files")])
def test_a_name_that_means_no_file_or_several_withdraws_nothing(home, file, says):
    for content in (RIGHT, WRONG):
        tiny.adopt(home, "a.csv", content, symbol="AAA")
    with pytest.raises(UsageError, match=says):
        withdraw(home, file, "a mistake")
    assert out(home) == []


def test_the_shrink_gate_excuses_a_withdrawals_losses_and_no_others(copy_of):
    home = copy_of("second")
    withdraw(home, "BBB.csv", "a mistake")
    tiny.adopt(home, "void.csv", "action,symbol,date,end_date,table,reason\nvoid,AAA,2020-12-01,2020-12-31,prices,Oops")
    tiny.build(home)
    with pytest.raises(ReleaseRefused) as refusal:
        promote(home)
    assert str(refusal.value).splitlines()[1:] == [
        "  prices had 22 rows in 2020 and shrank to 0 rows (--allow-shrink accepts that)"
    ]


def test_a_pitdb_that_does_not_know_withdrawals_refuses_to_build(home, monkeypatch):
    tiny.adopt(home, "a.csv", RIGHT, symbol="AAA")
    withdraw(home, "a.csv", "a mistake")
    monkeypatch.delitem(endpoints(), (SOURCE, ENDPOINT))
    with pytest.raises(PitdbError, match="Upgrade pitdb"):
        tiny.parse_all(home)


def test_a_file_whose_name_gave_the_wrong_stock_can_come_back_under_the_right_name(home):
    yahoo = "Date,Close,Adj Close\n2021-03-01,10,10\n2021-03-02,11,11\n"
    tiny.adopt(home, "AAA.csv", yahoo)
    withdraw(home, str(home.path.parent / "AAA.csv"), "it is BBB's")
    assert not tiny.adopt(home, "BBB.csv", yahoo).refused
    assert list(first_closes(home)) == ["BBB"]
