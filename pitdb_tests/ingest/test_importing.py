import gzip
import io
import zipfile
from datetime import UTC, datetime

import pytest

from pitdb import limits
from pitdb.ingest.importing import Wanted, files_in, import_files
from pitdb.store.archive import OBJECTS, Archive
from pitdb_tests.tiny import adopt, daily_csv


def zipped(**members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_the_same_bytes_are_stored_once_and_importing_them_again_changes_nothing(home):
    adopt(home, "a.csv", daily_csv(), symbol="AAA")
    before = home.storage.keys("raw")
    again = adopt(home, "b.csv.gz", gzip.compress(daily_csv().encode()), captured_at=None, symbol="AAA")
    assert (again.new, again.known) == (0, 1)
    assert home.storage.keys("raw") == before


def test_the_same_bytes_on_another_day_or_for_another_stock_are_a_new_capture_of_one_body(home):
    adopt(home, "a.csv", daily_csv(), symbol="AAA")
    adopt(home, "b.csv", daily_csv(), symbol="BBB")
    adopt(home, "a.csv", daily_csv(), datetime(2023, 1, 5, tzinfo=UTC), symbol="AAA")
    assert len(list(Archive(home.storage).all_entries())) == 3
    assert len(home.storage.keys(OBJECTS)) == 1


def test_folders_and_zips_give_their_files_and_a_member_name_is_never_a_path(home, tmp_path):
    (folder := tmp_path / "deep" / "files").mkdir(parents=True)
    (folder / ".DS_Store").write_text("junk")
    (folder / "both.zip").write_bytes(zipped(**{"../../x.csv": daily_csv(), "y.csv": daily_csv(price=5)}))
    imported = import_files(home, files_in([Wanted(folder, params={"symbol": "AAA"})]))
    assert (imported.new, imported.refused) == (2, [])
    assert list(tmp_path.rglob("x.csv")) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Dear diary", "not in a layout"),
        (zipped(a=daily_csv())[:-40], "cut short"),
        (gzip.compress(daily_csv().encode())[:-20], "cannot be unpacked"),
        (zipped(a=zipped(b=zipped(c=zipped(d="deep")))), "levels deep"),
        (
            b'{"Information": "We have detected your API key as SECRET and our limit is 25 requests per day."}',
            "refusal",
        ),
    ],
    ids=["empty", "unknown", "short zip", "short gzip", "nested", "refusal"],
)
def test_an_unusable_file_is_named_with_its_cause_and_nothing_is_stored(home, content, cause):
    [refused] = adopt(home, "bad", content).refused
    assert cause in refused.cause
    assert "SECRET" not in refused.cause
    assert home.storage.keys("raw") == []


@pytest.mark.parametrize("pack", [gzip.compress, lambda body: zipped(a=body)], ids=["gzip", "zip"])
def test_a_file_that_expands_past_the_limit_is_refused(home, monkeypatch, pack):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE_BYTES", 1000)
    [refused] = adopt(home, "bomb", pack(b"0" * 3_000_000)).refused
    assert "past the limit" in refused.cause


def test_a_key_in_a_listed_url_is_not_stored(home, tmp_path):
    (path := tmp_path / "a.csv").write_text(daily_csv())
    url = "https://www.alphavantage.co/query?function=TIME_SERIES_DAILY&symbol=AAA&apikey=SECRET"
    assert import_files(home, [Wanted(path, url)]).new == 1
    assert not any(b"SECRET" in home.storage.read(key) for key in home.storage.keys("raw"))
