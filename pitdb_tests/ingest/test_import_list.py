from pathlib import Path

import pytest

from pitdb.clock.instants import as_instant
from pitdb.errors import UsageError
from pitdb.ingest.import_list import read_import_list
from pitdb.ingest.importing import Wanted


def listed(folder, text):
    (folder / "list.csv").write_text(text, encoding="utf-8")
    return read_import_list(folder / "list.csv", Wanted(Path()))


def test_a_list_may_be_saved_by_a_spreadsheet(tmp_path):
    wanted = listed(tmp_path, "\ufeffMy files\nPath;Captured;Symbol;Basis\n\na.csv;23.04.2021;NA;Raw\n")
    captured_at = as_instant("2021-04-23 23:59:59")
    assert wanted == [Wanted(tmp_path / "a.csv", None, captured_at, {"symbol": "NA", "basis": "raw"})]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("path,captured\na.csv,03/04/2021", "ambiguous"),
        ("path,captrued\na.csv,2021-03-04", "Did you mean 'captured'"),
        ("path,basis\na.csv,adjusted", "raw, split or total"),
        ("path,symbol\n,X", "filled in on every row"),
    ],
)
def test_a_doubtful_list_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        listed(tmp_path, text)
