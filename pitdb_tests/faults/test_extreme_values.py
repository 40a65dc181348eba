"""No value in any parsed column can block a build: it is loaded, or logged."""

import json
import os
import random
from datetime import date

import msgspec
import polars as pl
import pytest

from pitdb.contract.dataset import CAPTURES, HISTORIES, UNTYPED_ROWS
from pitdb.contract.load import Load
from pitdb.datasets.identity import CORRECTIONS, SYMBOL_EVIDENCE
from pitdb.datasets.withdrawals import WITHDRAWAL_RECORDS
from pitdb.demo import EVERYTHING, Size, captures, simulate
from pitdb.ingest import parse
from pitdb.ingest.casting import typed
from pitdb.ingest.importing import Wanted, import_files
from pitdb.release.promotion import promote
from pitdb.sources.endpoint import endpoint
from pitdb.sources.files.provider import FILES
from pitdb.sources.registry import datasets, endpoints
from pitdb_tests import tiny

SEED = int(os.environ.get("PITDB_TEST_SEED", "0"))
DAYS = ["0000-01-01", "0001-01-01", "1677-09-20", "1899-12-31", "1925-01-01", "1969-12-31", "2024-03-10"]
DAYS += ["2040-12-31", "2041-01-01", "2262-04-12", "9999-12-31", "+20000-01-01", "-0001-01-01"]
INTEGERS = ["0", "-1", "1", "2147483647", "-2147483648", "9223372036854775807", "-9223372036854775808", "1e30"]
EXTREMES = {
    pl.Date: DAYS,
    pl.Datetime: [f"{day}T{time}Z" for day in DAYS for time in ("00:00:00", "23:59:59")],
    pl.Time: ["00:00:00", "02:30:00", "23:59:59"],
    pl.Float64: ["0", "-0.0", "-1", "1e308", "-1e308", "1e-308", "5e-324", "1e19", "1e15", "1e-9", "nan", "inf"],
    pl.Int64: INTEGERS,
    pl.Int32: INTEGERS,
    pl.Boolean: ["true", "false"],
    pl.String: [" ", "\x00", "a\x1b[2J\nb", "(*[\\", "A|B:C", ":", "-", "0", "日本語\u202e", "X" * 5000],
}
MARKET = simulate(Size(companies=2, first_year=2023))
RARE = [
    datasets()[name]
    for name in (
        *("calls", "delisting_returns", "split_adjusted_files", "economic_events", "facility_short_sales"),
        *("fund_positions", "index_moves", "economic_descriptions", "insider_lines", "removals", "class_counts"),
        *("company_links", "index_records", "listed_counts"),
    )
]
MADE_BY_PITDB = {CAPTURES, HISTORIES, UNTYPED_ROWS, WITHDRAWAL_RECORDS}


def spoiled(dataset, rows, chance):
    """The rows, with each extreme once in each column. Every such row is a copy, and half take their model's place."""
    plain = [name for name in dataset.columns if not dataset.schema[name].is_nested()]
    rows = rows.with_columns(
        pl.lit(None, dataset.schema[name]).alias(name) for name in dataset.columns if name not in rows
    )
    rows = rows.with_columns(
        pl.col(name).dt.to_string("%+") if isinstance(rows.schema[name], pl.Datetime) else pl.col(name).cast(pl.String)
        for name in plain
    )
    cells = [(name, value) for name in plain for value in (None, *EXTREMES[dataset.schema[name].base_type()])]
    models = [chance.randrange(rows.height) for _ in cells]
    copies = [rows.row(model, named=True) | {name: value} for model, (name, value) in zip(models, cells, strict=True)]
    replaced = chance.sample(models, min(len(models), rows.height) // 2)
    return pl.concat([rows.filter(~pl.int_range(pl.len()).is_in(replaced)), pl.DataFrame(copies, rows.schema)])


def files_of_a_small_market(folder):
    for number, fetched in enumerate(captures(MARKET, EVERYTHING, since=date(2024, 10, 1))):
        (path := folder / str(number)).write_bytes(fetched.body)
        yield Wanted(path, fetched.url, fetched.captured_at)


def rows_that_the_market_lacks(capture):
    stock, day = MARKET.listed()[0], "2024-03-01"
    symbol, cik, accession = stock.symbol_on(MARKET.today), stock.company.cik, "0000000007-24-000001"
    ordinary = {
        pl.Date: day,
        pl.Datetime: f"{day}T21:00:00Z",
        pl.Float64: "2",
        pl.Int64: "1",
        pl.Int32: "1",
        pl.Boolean: "false",
    }
    named = {"symbol": symbol, "cik": cik, "accession": accession, "form": "4", "change": "added", "kind": "series"}
    named |= {"own_id": "crsp:7", "transaction_code": "P", "security_class": "Common Stock", "table": "prices"}
    named |= {"record": "added"}
    for dataset in RARE:
        row = {name: named.get(name, ordinary.get(dataset.schema[name].base_type(), "x")) for name in dataset.columns}
        yield dataset, pl.DataFrame([row])
    days = {"date": day, "end_date": day, "reason": "x"}
    fixes = [{"action": "void", "symbol": symbol, "table": "prices"}, {"action": "link", "symbol": "NEW", "cik": cik}]
    fixes += [{"action": "merge", "security_id": 1, "other_id": 3}, {"action": "split", "symbol": symbol, "value": 2}]
    yield CORRECTIONS, pl.DataFrame([days | fix | {"line": line, "undo": False} for line, fix in enumerate(fixes)])
    held = {"evidence": "own_id", "own_id": "crsp:7", "symbol": "OLD", "date": "2024-01-02", "last_date": day}
    yield SYMBOL_EVIDENCE, pl.DataFrame([held])


def test_no_value_in_any_column_of_any_dataset_blocks_a_release(home, tmp_path, monkeypatch):
    chance, seen = random.Random(SEED), set()

    def typed_after_spoiling(dataset, rows):
        seen.add(datasets()[dataset.name.partition("-")[0]])
        return typed(dataset, spoiled(dataset, rows, chance))

    monkeypatch.setattr(parse, "typed", typed_after_spoiling)
    declare = endpoint(FILES, yields=(*RARE, CORRECTIONS, SYMBOL_EVIDENCE), recognises=lambda file: file.name == "rare")
    monkeypatch.setitem(endpoints(), (FILES.name, "rows_that_the_market_lacks"), declare(rows_that_the_market_lacks))
    home.save_settings(msgspec.structs.replace(home.settings, replay_cutoffs=1, memory_gb=2))  # In one process.
    assert import_files(home, files_of_a_small_market(tmp_path)).refused == []
    tiny.adopt(home, "rare", "rare", MARKET.now)
    own = f"symbol,date,score\n{MARKET.listed()[0].symbol_on(MARKET.today)},2024-03-01,1\n"
    tiny.adopt(home, "own.csv", own, MARKET.now, **{"--table": "own", "--lag": "1d"})
    tiny.build(home)
    assert promote(home).tables["ingest_log"].rows > 1000
    assert sorted(dataset.name for dataset in set(datasets().values()) - seen - MADE_BY_PITDB) == []


def test_a_dividend_of_the_year_9999_is_logged(home):
    dividend = {"ex_dividend_date": "9999-12-31", "declaration_date": "2021-01-05", "amount": "0.4"}
    tiny.adopt(home, "AAA.csv", tiny.daily_csv(), symbol="AAA")
    tiny.adopt(home, "dividends.json", json.dumps({"symbol": "AAA", "data": [dividend]}))
    assert tiny.build_only(home, "ingest_log")["reason"].to_list() == ["ex_date is out of range"]


def test_a_failed_check_names_the_raw_file_and_the_way_out(home, monkeypatch):
    monkeypatch.setattr(Load, "reject", lambda load, condition, reason: load)
    tiny.adopt(home, "negative.csv", tiny.daily_csv(price=-50), symbol="AAA")
    with pytest.raises(AssertionError, match=r"close_is_positive.* from negative\.csv .*pitdb withdraw"):
        tiny.build_only(home, "prices")
