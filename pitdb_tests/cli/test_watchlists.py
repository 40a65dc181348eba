import tomllib

import pytest

from pitdb.cli.watchlists import symbols_in
from pitdb.errors import UsageError
from pitdb_tests.support import pitdb


def read(tmp_path, text):
    (path := tmp_path / "watchlist.csv").write_text(text)
    return symbols_in([], path)


@pytest.mark.parametrize(
    "text",
    [
        "AAPL\nBRK.B\nNA\n",
        "\ufeffaapl\r\n\r\nbrk-b\r\nna\r\nAAPL",
        "AAPL, BRK/B, NA",
        "My stocks\n\nName;Ticker;Weight\nApple;AAPL;0,5\nBerkshire;BRK B;0,25\nCash;;0,05\nNano Labs;NA;0,2\n",
    ],
)
def test_a_watchlist_is_read_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == ["AAPL", "BRK.B", "NA"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("AAPL,Apple\nKO,Coke\n", "header `symbol`"),
        ("My stocks\nAAPL\n", "'My stocks' is not a symbol"),
        ("symbol\n", "no symbols"),
        ("", "no symbols"),
    ],
)
def test_an_unclear_watchlist_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(tmp_path, text)


def test_init_adds_a_file_s_symbols_to_those_typed(tmp_path):
    (path := tmp_path / "mine.csv").write_text("symbol\nko\n")
    assert "--watchlist" in pitdb("init", path, home=tmp_path, expect=2).stderr
    pitdb("init", "AAPL", "--watchlist", path, home=tmp_path)
    assert tomllib.loads((tmp_path / "pitdb.toml").read_text())["watchlist"] == ["AAPL", "KO"]
