"""What a daily update reads does not grow with the years of updates before it."""

import json
from datetime import UTC, date, datetime

from pitdb.engine.materialize import materialize
from pitdb.engine.workspace import Workspace
from pitdb.identity import owners
from pitdb.identity.fetch_days import FETCH_DAYS
from pitdb.tables.meta import manifest
from pitdb_tests.tiny import adopt, build, build_only, daily_csv, dev, parse_all

DIVIDEND = {"ex_dividend_date": "2020-12-15", "amount": "0.5"}


def fetch(home, day, symbol="AAA"):
    evening = datetime(day.year, day.month, day.day, 23, tzinfo=UTC)
    adopt(home, "daily.csv", daily_csv(last=day, price=ord(symbol[0])), evening, symbol=symbol)
    adopt(home, "dividends.json", json.dumps({"symbol": symbol, "data": [DIVIDEND]}), evening)


def test_a_new_days_files_are_reduced_with_those_of_their_year_alone(home):
    for day in (date(2020, 12, 30), date(2020, 12, 31), date(2021, 1, 4)):
        fetch(home, day)
    build(home)
    fetch(home, date(2021, 1, 5))
    rebuilt = build(home)
    assert (rebuilt["fetch_days"], rebuilt["covered_spans"]) == ([2021], [2021])
    assert dev(home, "action_coverage").select("kind", "end_date").rows() == [("dividend", date(2021, 1, 5))]


def test_the_manifest_checks_only_the_captures_that_it_appends(home):
    fetch(home, date(2021, 1, 4))
    before = build_only(home, "manifest")
    fetch(home, date(2021, 1, 5))
    parse_all(home)
    assert [rows for _, _, rows in materialize(Workspace(home), manifest).checked_rows] == [2]
    assert dev(home, "manifest").head(2).equals(before)


def test_histories_are_the_same_in_batches_of_any_size(home, monkeypatch):
    for symbol in ("AAA", "BBB", "CCC"):
        fetch(home, date(2020, 12, 31), symbol)
        fetch(home, date(2021, 1, 4), symbol)
    days = build_only(home, FETCH_DAYS.name).lazy()
    together = owners.histories_in(days, {})
    monkeypatch.setattr(owners, "_BATCH_ROWS", 1)
    assert owners.histories_in(days, {}) == together
    assert [(history.symbol, history.last_fetched_on - history.fetched_on) for history in together] == [
        (symbol, 4) for symbol in ("AAA", "BBB", "CCC")
    ]


def test_a_correction_voids_a_lists_coverage(home):
    fetch(home, date(2021, 1, 4))
    adopt(home, "fixes.csv", "action,symbol,date,table,reason\nvoid,AAA,2021-01-04,action_coverage,it is cut short")
    build(home)
    assert dev(home, "action_coverage").is_empty()
    assert dev(home, "ingest_log")["table_name"].to_list() == ["action_coverage"]


def test_coverage_has_one_account_across_its_years(home):
    for day in (date(2020, 12, 30), date(2020, 12, 31), date(2021, 1, 4)):
        fetch(home, day)
    build(home)
    counts = dev(home, "load_counts")
    assert "covered_spans" not in counts["table_name"]
    assert counts.filter(table_name="action_coverage").select("parsed", "loaded", "duplicate").rows() == [(3, 1, 2)]
