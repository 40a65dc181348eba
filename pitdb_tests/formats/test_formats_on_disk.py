"""`home-1.tar.xz` is a simulated home as the first pitdb wrote it. Every later pitdb must open it."""

import json
import tarfile
from pathlib import Path

import pytest

import pitdb
from pitdb.release.promotion import promote
from pitdb.store.archive import Archive
from pitdb.store.home import Home
from pitdb.store.releases import Releases
from pitdb_tests import tiny
from pitdb_tests.forks import command

CLOSES = "select security_id, symbol, date, close from prices join symbol_history using (security_id) order by all"


@pytest.fixture
def first_format(tmp_path):
    with tarfile.open(Path(__file__).with_name("home-1.tar.xz")) as frozen:
        frozen.extractall(tmp_path, filter="data")
    return tmp_path


def test_a_home_of_format_1_is_read_verified_and_built_on_with_the_same_ids(first_format):
    closes = pitdb.connect(first_format, release="frozen").as_of("2024-01-01").sql(CLOSES)
    assert closes["security_id"].n_unique() == 2
    assert str(closes["date"].max()) == "2023-12-29"
    assert "0 missing, 0 mismatched, 0 unlisted" in command("verify", home=first_format).stdout

    tiny.build(home := Home(first_format))
    promote(home)
    assert pitdb.connect(first_format).as_of("2024-01-01").sql(CLOSES).equals(closes)


def test_newer_settings_are_refused(first_format):
    (first_format / "pitdb.toml").write_text('format = 99\nsomething_new = "x"')
    with pytest.raises(pitdb.PitdbError, match=r"has format 99.*Upgrade pitdb"):
        pitdb.connect(first_format)


def test_a_newer_archive_is_refused(first_format):
    (first_format / "raw/format").write_text("99\n")
    with pytest.raises(pitdb.PitdbError, match=r"raw archive has format 99.*Upgrade pitdb"):
        Archive(Home(first_format).storage)


def test_a_newer_release_is_refused(first_format):
    [release] = Releases(Home(first_format).storage).ids()
    (first_format / f"releases/index/{release}.json").write_text(json.dumps({"format": 99, "tables": "elsewhere"}))
    with pytest.raises(pitdb.PitdbError, match=r"has format 99.*Upgrade pitdb"):
        pitdb.connect(first_format)
