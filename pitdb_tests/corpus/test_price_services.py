"""Real replies of the price services: each loads, or is refused for what it is."""

import csv
import gzip
import io
import re
import zipfile
from datetime import date, datetime

import polars as pl
import pytest

from pitdb.datasets.economy import FACTOR_VALUES
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.ownership import INSIDER_LINES
from pitdb.datasets.prices import ACTIONS, BARS
from pitdb.engine.workspace import Workspace
from pitdb.ingest.casting import typed
from pitdb.ingest.importing import Wanted, import_files
from pitdb.sources.capture import Capture
from pitdb.sources.registry import identify
from pitdb.sources.sec.ownership_sets import insider_data_set
from pitdb.store.home import Home
from pitdb_tests import tiny
from pitdb_tests.support import ORIGIN, parsed

pytestmark = pytest.mark.xdist_group("price services")

FOLDERS = ("alpaca", "tiingo", "massive", "eodhd", "yahoo", "stooq", "recent")
REFUSED = {
    "/errors/|_refusal": "a provider's refusal",
    "alpaca/assets|eodhd/symbols": "no CIK and no date",
    "alpaca/calendar": "has its own",
    "GE_spinoff": "adjusted only for dividend,spin-off",
    "eodhd/bulk": "US stocks only",
    "eodhd/div": "adjusted for later splits",
    "massive.*events": "days late",
    "ticker_types": "no data",
    "retired_v2": "retired",
    "tiingo/fundamentals": "from the SEC",
    "tiingo/meta": "supported_tickers",
    "_weekly_|_weekend_|VFINX": "daily prices only",
}


@pytest.fixture(scope="module")
def samples(corpus):
    found = {}
    for folder in FOLDERS:
        with (corpus / "samples" / folder / "MANIFEST.tsv").open() as manifest:
            for path, url, note, *_ in list(csv.reader(manifest, delimiter="\t"))[1:]:
                day = re.search(r"\d{4}-\d\d-\d\d", note)
                captured = datetime.fromisoformat(f"{day[0] if day else '2026-12-01'} 23:00Z")
                file = corpus / "samples" / folder / path
                found[f"{folder}/{path}"] = Wanted(file, None if " " in url else url, captured)
    return found


@pytest.fixture(scope="module")
def imported(samples, tmp_path_factory):
    """The home, and each refused file's cause."""
    home = Home(tmp_path_factory.mktemp("samples"))
    result = import_files(home, samples.values())
    tiny.parse_all(home)
    return home, dict([*result.refused, *result.among(Workspace(home).parsed.failures)])


def rows_of(samples, name, dataset):
    [wanted] = [wanted for path, wanted in samples.items() if name in path]
    body = wanted.path.read_bytes()
    file = io.BytesIO(gzip.decompress(body) if wanted.path.suffix == ".gz" else body)
    endpoint, capture = identify(Capture(file, wanted.captured_at, wanted.path.name.removesuffix(".gz"), wanted.url))
    origin = {key: pl.lit(value, dataset.schema[key]) for key, value in ORIGIN.items()}
    pieces = (rows.with_columns(**origin) for each, rows in endpoint.parse(capture) if each is dataset)
    return pl.concat(typed(dataset, rows)[0] for rows in pieces)


def test_every_reply_loads_or_is_refused_for_what_it_is(samples, imported):
    for name, wanted in samples.items():
        words = next((words for pattern, words in REFUSED.items() if re.search(pattern, name)), "it loads")
        assert words in imported[1].get(str(wanted.path), "it loads"), name


def test_together_they_give_apples_split_and_its_return(imported):
    returns = tiny.build_only(imported[0], "daily_returns").join(tiny.dev(imported[0], "symbol_history"), "security_id")
    split_day = returns.filter(symbol="AAPL", date=date(2020, 8, 31))
    assert split_day["ret"].to_list() == pytest.approx([129.04 * 4 / 499.23 - 1], abs=1e-6)


@pytest.mark.parametrize(
    ("name", "symbol", "day", "figures"),
    [
        ("AAPL_raw_sip", "AAPL", "2020-08-28", {"close": 499.23, "basis": "raw"}),
        ("AAPL_raw_sip", "AAPL", "2020-08-31", {"close": 129.04}),
        ("AAPL_raw_sip", "AAPL", "2020-09-16", {"close": 112.17}),
        ("META_asof_page1", "META", "2022-06-08", {"close": 196.64}),
        ("GOOGL_2015-01-01", "GOOGL", "2015-01-02", {"close": 529.55, "volume": 1_327_870}),
        ("grouped/2019", "AAPL", "2019-02-01", {"close": 166.52, "basis": "split"}),
        ("grouped/2019", "FB", "2019-02-01", {"close": 165.71}),
        ("grouped/2019", "TWTR", "2019-02-01", {"close": 33.19}),
        ("grouped/2019", "CELG", "2019-02-01", {"close": 89.67}),
        ("grouped/2019", "BRK.A", "2019-02-01", {"close": 313_875.38}),
        ("NVDA_2021", "NVDA", "2021-02-01", {"close": 529.48 / 40, "basis": "split"}),
        ("eod/AAPL.US.json", "AAPL", "2020-08-28", {"close": 499.23, "volume": 187_630_000 / 4}),
        ("d_us_txt_cut", "AAPL", "2020-08-28", {"close": 121.967, "basis": "total"}),
        ("d_us_txt_cut", "META", "2012-05-18", {"close": 38.23}),
        ("aapl.us_2026", "AAPL", "2020-08-28", {"close": 121.284}),
    ],
)
def test_known_bars(samples, name, symbol, day, figures):
    [bar] = rows_of(samples, name, BARS).filter(symbol=symbol, date=date.fromisoformat(day)).select(*figures).to_dicts()
    assert bar == pytest.approx(figures)


@pytest.mark.parametrize(
    ("name", "bars", "first"),
    [("TSLA_2010", 3_303, date(2010, 6, 29)), ("eod/AAPL.US.json", 10_888, date(1980, 12, 12))],
)
def test_whole_histories(samples, name, bars, first):
    assert rows_of(samples, name, BARS).select(pl.len(), pl.min("date")).row(0) == (bars, first)


def test_a_market_day_loses_only_its_test_tickers_and_keeps_preferreds_apart(samples):
    symbols = rows_of(samples, "grouped/2019", BARS)["symbol"]
    assert symbols.is_unique().all()
    assert 8_374 - 20 < symbols.len() < 8_374
    assert {"BAC.PRL", "CPS", "CPK"} <= set(symbols)
    assert "ZVZZT" not in symbols


def test_known_actions(samples):
    actions = rows_of(samples, "no_envelope", ACTIONS).filter(symbol="AAPL").sort("ex_date")
    assert actions["ex_date", "kind", "value"].rows() == [
        (date(2020, 8, 7), "dividend", 0.82),
        (date(2020, 8, 31), "split", 4),
    ]
    assert rows_of(samples, "AAPL_2020-08-31", ACTIONS)["ex_date", "value"].rows() == [(date(2020, 8, 31), 4)]


def test_known_tickers(samples):
    renames = rows_of(samples, "2024-03-10_2024-03-14", SYMBOL_EVIDENCE).filter(old_symbol="INPX")
    assert renames["symbol", "date"].rows() == [("XTIA", date(2024, 3, 13))]
    tickers = rows_of(samples, "supported_tickers/2025", SYMBOL_EVIDENCE)
    assert tickers.filter(symbol="TWTR")["listed_on", "date"].rows() == [(date(2013, 11, 7), date(2022, 10, 28))]
    assert (tickers.filter(symbol="DELL").height, tickers.filter(symbol="LEH").height) == (2, 0)


def test_momentum_with_a_comma_after_each_line(samples):
    assert rows_of(samples, "Momentum", FACTOR_VALUES)["date", "value"].row(0) == (date(1926, 11, 3), 0.0035)


@pytest.mark.parametrize("case", [bytes, bytes.lower])
def test_a_real_insider_data_set_in_either_case(samples, case):
    with zipfile.ZipFile(samples["recent/2024q1_form345_extract.zip"].path) as given:
        members = {name: given.read(name).partition(b"\n") for name in given.namelist()}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as written:
        for name, (header, *rest) in members.items():
            written.writestr(name, b"".join([case(header), *rest]))
    lines, log = parsed(insider_data_set, file.getvalue(), INSIDER_LINES)
    assert (lines["shares"].count(), log.height) == (lines.height, 0)


def test_a_quarters_real_symbols_and_every_spelling_of_a_flag(corpus):
    folder, text = (
        corpus / "samples/sec/insider_dataset",
        {"separator": "\t", "quote_char": None, "infer_schema": False},
    )
    filings, trades = (pl.read_csv(folder / f"2024q3/{name}.tsv.gz", **text) for name in ("SUBMISSION", "DERIV_TRANS"))
    flags = pl.lit(pl.Series(["0", "1", "true", "false"])).gather(pl.int_range(pl.len()) % 4)
    owner = dict.fromkeys(("RPTOWNERCIK", "RPTOWNERNAME", "RPTOWNER_RELATIONSHIP", "RPTOWNER_TITLE"), pl.lit("7"))
    members = {
        "SUBMISSION": filings.with_columns(AFF10B5ONE=flags),
        "DERIV_TRANS": trades.join(filings, on="ACCESSION_NUMBER", how="semi"),
        "NONDERIV_TRANS": trades.rename({"DERIV_TRANS_SK": "NONDERIV_TRANS_SK"}).clear(),
        "REPORTINGOWNER": filings.select("ACCESSION_NUMBER", **owner),
    }
    with zipfile.ZipFile(file := io.BytesIO(), "w") as written:
        for name, rows in members.items():
            written.writestr(f"{name}.tsv", rows.write_csv(separator="\t", quote_style="never"))
    lines, log = parsed(insider_data_set, file.getvalue(), INSIDER_LINES)
    assert set(lines["is_planned"]) == {True, False}
    assert log.height < lines.height / 1000
    symbols = parsed(insider_data_set, file.getvalue(), SYMBOL_EVIDENCE)[0]["symbol"]
    assert symbols.n_unique() > 3000
    assert symbols.str.contains(r"^[A-Z]+(\.[A-Z]+)?$").all()
