import gzip
import io
from datetime import date

import polars as pl
import pytest

from benchmarks import score_returns
from pitdb.contract.years import UNDATED
from pitdb.datasets.prices import BARS
from pitdb.engine.catalog import built_in
from pitdb.engine.materialize import materialize
from pitdb.engine.workspace import Workspace
from pitdb.errors import UnreadableFile
from pitdb.identity.fetch_days import fetch_days
from pitdb.ingest.importing import Wanted, import_files
from pitdb.sources.capture import Capture
from pitdb.sources.registry import identify
from pitdb.tables.action_coverage import covered_spans
from pitdb.tables.daily_returns import daily_returns
from pitdb_tests import tiny
from pitdb_tests.support import CAPTURED_AT, parsed


def day(db, symbol, on):
    return db.as_of().prices(db.resolve(symbol, on=on)).row(by_predicate=pl.col("date") == on, named=True)


def test_apples_split_of_2020(starter):
    before, after = (day(starter, "AAPL", date(2020, 8, each)) for each in (28, 31))
    assert (before["close"], after["close"]) == (499.23, 129.04)
    assert after["ret"] == pytest.approx(0.03391, abs=5e-6)


def test_a_split_that_no_list_records_is_no_crash(starter):
    assert day(starter, "AMZN", date(2022, 6, 6))["ret"] in (None, pytest.approx(0.0199, abs=1e-4))


def test_no_large_split_passes_as_a_return_and_real_moves_are_kept(corpus, tmp_path):
    (splits, passed), _, (moves, withheld) = score_returns.errors(score_returns.scored_days(corpus, tmp_path)).values()
    assert (splits > 40, passed) == (True, 0)
    assert withheld <= 0.1 * moves


def test_microsofts_special_dividend(full):
    assert day(full, "MSFT", date(2004, 11, 15))["ret"] == pytest.approx(0.01668, abs=5e-6)


def test_a_split_that_its_file_omits_is_told_from_a_crash(full):
    assert day(full, "IBM", date(1968, 4, 23))["ret_status"] == "suspected_split"
    assert day(full, "AAPL", date(2000, 9, 29))["ret"] == pytest.approx(-0.519, abs=5e-4)


@pytest.mark.parametrize(
    ("paths", "close"),
    [
        (["quandl_wiki/WIKI-AAPL.csv.gz"], 93.7),
        (["quandl_wiki/WIKI_PRICES_sample.zip"], 93.7),
        (["quandl_eod/EOD-AAPL.csv.gz"], 93.7),
        (["lean/daily/aapl.zip", "lean/factor_files/aapl.csv"], 93.7),
        (["nasdaq_com/AAPL_HistoricalQuotes.csv.gz"], None),
        (["stooq/aapl_us_d.csv.gz"], None),
        (["zipline_csvdir/AAPL.csv"], None),
    ],
)
def test_each_layout_alone_gives_apples_return_over_its_split_of_2014(corpus, home, paths, close):
    import_files(home, [Wanted(corpus / "files" / path, params={"symbol": "AAPL"}) for path in paths])
    tiny.parse_all(home)
    workspace = Workspace(home)
    for step in built_in().needed_for([daily_returns]):
        years = None if step in (fetch_days, covered_spans) else {UNDATED, 2014}
        assert materialize(workspace, step, years).violations == []
    apple = tiny.dev(home, "symbol_history").filter(symbol="AAPL")["security_id"].item()
    split_day = {"security_id": apple, "date": date(2014, 6, 9)}
    assert tiny.dev(home, "daily_returns").filter(**split_day)["ret"].item() == pytest.approx(0.016, abs=2e-4)
    assert tiny.dev(home, "prices").filter(**split_day)["close"].item() == close


def test_every_price_file_loads_or_is_refused_with_its_cause(corpus):
    folders = ("nasdaq_com", "quandl_eod", "quandl_wiki", "sharadar", "stooq", "tiingo", "yahoo", "yfinance")
    refused = {}
    for path in (each for folder in folders for each in (corpus / "files" / folder).glob("*.csv*")):
        body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        name = path.name.removesuffix(".gz")
        endpoint, _ = identify(Capture(io.BytesIO(body), CAPTURED_AT, name))
        try:
            rows, log = parsed(endpoint, body, BARS, name=name, symbol="X")
            assert log.height < rows.height / 100, name
        except UnreadableFile as error:
            refused[name] = str(error).partition(";")[0]
    assert refused == {"EOD-BA.csv": "it has a header and no rows", "EOD-KO.csv": "it has no header"}
