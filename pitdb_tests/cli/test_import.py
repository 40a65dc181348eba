import json
import re

import pytest

from pitdb import PitdbError
from pitdb.store.home import Home
from pitdb_tests.support import pitdb
from pitdb_tests.tiny import daily_csv

pytestmark = pytest.mark.xdist_group("small import")


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    (folder / "good.csv").write_text(daily_csv())
    (folder / "notes.txt").write_text("not data")
    (folder / "cut.json").write_text('{"cik": 7, "entityName": "Cut", "facts": {"us-gaap": {"Ass')
    (folder / "zeros.csv").write_text("date,ticker,close,split\n2021-01-04,NIL,0,1\n2021-01-05,NIL,0,1\n")
    home = tmp_path_factory.mktemp("home")
    return home, pitdb(
        "import", folder, folder / "absent.csv", "--symbol", "AAA", "--basis", "raw", home=home, expect=3
    )


def test_bad_files_are_named_with_their_causes_while_the_rest_is_promoted(imported):
    _, done = imported
    assert "Promoted release" in done.stdout
    assert "notes.txt: it is not in a layout that pitdb knows" in done.stderr
    assert "cut.json: it is not in the expected layout" in done.stderr
    assert "absent.csv: no such file" in done.stderr
    assert "DEBUG" not in done.stderr
    assert "Warning" not in done.stderr


def test_it_ends_with_what_it_brought_and_each_stock_that_it_lost(imported):
    _, done = imported
    assert "41 bars, 0 filings" in done.stdout
    assert re.search(r"2 of (prices|bars): ", done.stdout)
    assert re.search(r"Lost every bar, because .*: NIL\.", done.stdout)
    assert done.stderr.count("Building") == 1


def test_an_import_that_refuses_every_file_promotes_nothing(tmp_path):
    (tmp_path / "cut.json").write_text('{"cik": 7, "entityName": "Cut", "facts": {"us-gaap": {"Ass')
    pitdb("import", tmp_path / "cut.json", home=tmp_path / "home", expect=3)
    assert not (tmp_path / "home" / "releases").exists()


def test_windows_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    with pytest.raises(PitdbError, match="Linux, macOS or WSL"):
        Home(tmp_path)


def test_sql_sees_a_snapshot(imported):
    query = "select max(date) as last from public.prices"
    done = pitdb("sql", query, "--as-of", "2021-01-05 15:59", "--format", "json", home=imported[0])
    assert json.loads(done.stdout) == [{"last": "2021-01-04"}]


def test_text_that_looks_like_a_formula_stays_text_in_csv(imported):
    done = pitdb("sql", "select '=1+1' as name, -2 as change", "--format", "csv", home=imported[0])
    assert done.stdout == "name,change\n'=1+1,-2\n"


def test_a_misspelt_table_suggests_the_right_one(imported):
    assert "Did you mean 'prices'?" in pitdb("sql", "from pricse", home=imported[0], expect=2).stderr


def test_an_empty_home_gives_the_next_command(tmp_path):
    assert "pitdb import" in pitdb("sql", "select 1", home=tmp_path, expect=1).stderr
