"""Text stays text, and Ctrl-C gives one line."""

import os
import signal

import pytest

from pitdb_tests import tiny
from pitdb_tests.forks import command

CODES = "\x1b]0;title\x07\x9b2J\r"
SHOWN = r"\x1b]0;title\x07\x9b2J\r"


def press_ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


def test_codes_in_a_files_name_are_shown_and_not_obeyed(tmp_path):
    (path := tmp_path / f"a{CODES}.txt").write_text("not data")
    assert f"a{SHOWN}.txt" in command("import", path, home=tmp_path / "home", expect=3).stderr


def test_codes_in_a_table_are_shown_but_data_for_a_program_is_exact(first):
    query = "select 'a' || chr(27) || '[2J' as name"
    assert r"a\x1b[2J" in command("sql", query, home=first.path).stdout
    assert command("sql", query, "--format", "csv", home=first.path).stdout == "name\na\x1b[2J\n"


@pytest.mark.parametrize("under", ["raw/", "parsed/"], ids=["outside Dagster", "inside Dagster"])
def test_ctrl_c_gives_one_line(tmp_path, under):
    (path := tmp_path / "a.csv").write_text(tiny.daily_csv())
    done = command(
        "import", path, "--symbol", "AAA", home=tmp_path / "home", fault=(press_ctrl_c, under, 0), expect=130
    )
    assert [line for line in done.stderr.splitlines() if not line.startswith("Parsing")] == [
        "Interrupted. Nothing is lost: run the command again to finish."
    ]
