"""Text from outside stays text, and a name from outside is never a path."""

import csv
import io
import json
import zipfile

import polars as pl
from markdown_it import MarkdownIt

import pitdb
from pitdb.orchestration.markdown import as_markdown
from pitdb.release.promotion import promote
from pitdb_tests import tiny
from pitdb_tests.forks import command
from pitdb_tests.team.comparing import one

NAME = '=O\'Hara "Bros"; DROP TABLE security; -- <b>|[x](y)'


def test_a_name_stays_text_in_both_databases_and_in_csv_and_no_file_leaves_the_home(copy_of, database, tmp_path):
    home = copy_of("first", "deep/er/home")
    tickers = {"fields": ["cik", "name", "ticker", "exchange"], "data": [[7, NAME, "AAA", "NYSE"]]}
    tiny.adopt(home, "company_tickers_exchange.json", json.dumps(tickers))
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("../../x.csv", tiny.daily_csv(price=7))
    assert tiny.adopt(home, "up.zip", packed.getvalue(), symbol="../x").new == 1
    tiny.build(home)
    promote(home)

    query = "select name from security where cik = 7"
    assert pitdb.connect(home.path).sql(query).item() == one(database, query) == NAME
    written = command("sql", query, "--format", "csv", home=home.path).stdout
    assert list(csv.reader(written.splitlines())) == [["name"], [f"'{NAME}"]]
    outside = {path.name for path in tmp_path.rglob("*") if home.path not in path.parents}
    assert outside == {"deep", "er", "home", "company_tickers_exchange.json", "up.zip"}


def test_a_name_stays_text_in_the_markdown_that_the_ui_shows():
    tokens = MarkdownIt().enable("table").parse(as_markdown(pl.DataFrame({"name": [NAME]})).value)
    cells = [[(each.type, each.content) for each in token.children] for token in tokens if token.type == "inline"]
    assert cells == [[("text", "name")], [("text", NAME)]]
