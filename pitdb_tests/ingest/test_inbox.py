import os

import pytest

from pitdb.ingest.inbox import import_inbox
from pitdb_tests import tiny

CLOSES = "date,symbol,close\n2021-01-04,AAA,10\n2021-01-05,AAA,11\n"


def drop(home, files, *, is_settled=True):
    for name, content in files.items():
        (path := home.path / "inbox" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
        if is_settled:
            os.utime(path, (0, 0))


def places(home):
    return {path.name: path.relative_to(home.path).parts[0] for path in home.path.glob("inbox*/**/*.*")}


def reason(home, name):
    return next(home.path.glob(f"inbox-refused/**/{name}.reason.txt")).read_text()


def test_settled_files_are_parsed_and_then_filed_with_their_reasons(home):
    facts = tiny.company_facts(1, ("0000000001-21-000001", "2021-02-01", "2020-12-31", 5))
    drop(home, {"facts.json": facts, "notes.txt": "hello", "closes.csv": CLOSES})
    drop(home, {"copying.json": facts}, is_settled=False)
    import_inbox(home)
    refused = dict.fromkeys(
        ["notes.txt", "notes.txt.reason.txt", "closes.csv", "closes.csv.reason.txt"], "inbox-refused"
    )
    assert places(home) == {"facts.json": "inbox-done", "copying.json": "inbox", **refused}
    assert "inbox/basis=raw/" in reason(home, "closes.csv")

    drop(home, {"basis=raw/captured=2021-02-01/closes.csv": CLOSES})
    assert import_inbox(home).refused == []
    assert tiny.build_only(home, "prices")["close"].to_list() == [10, 11]


def test_an_import_list_gives_the_flags_once_its_files_have_settled(home):
    drop(home, {"batch/import-list.csv": "path,basis\ncloses.csv,raw\n"})
    drop(home, {"batch/closes.csv": CLOSES}, is_settled=False)
    import_inbox(home)
    assert set(places(home).values()) == {"inbox"}
    drop(home, {"batch/closes.csv": CLOSES})
    assert import_inbox(home).new == 1
    assert set(places(home).values()) == {"inbox-done"}


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"bassis=raw/closes.csv": CLOSES}, "not 'bassis'"),
        ({"basis=adjusted/closes.csv": CLOSES}, "not 'adjusted'"),
        ({"closes.csv": CLOSES, "import-list.csv": "path,basis\ncloses.csv,adjusted\n"}, "the basis 'adjusted'"),
    ],
)
def test_a_file_with_wrong_flags_is_not_archived(home, files, said):
    drop(home, files)
    assert import_inbox(home).new == 0
    assert said in reason(home, "closes.csv")
