"""Earnings, options, joins and explanations on the full corpus."""

import hashlib
import json
import re
from datetime import date, datetime
from pathlib import Path

import polars as pl
import pytest
import zstandard

from pitdb.reader.explain.render import Explainer
from pitdb.reader.stored import open_release
from pitdb.research.panel.factors import FACTORS
from pitdb_tests.support import pitdb


def rows(db, table, symbol, *conditions, **where):
    return db.history(table).filter(*conditions, security_id=db.resolve(symbol, on="2023-06-01"), **where).collect()


def test_a_warning_under_item_2_02_is_not_the_report(full):
    assert rows(full, "earnings_spine", "AAPL", period_end=date(2018, 12, 29))["report_date"].to_list() == [
        date(2019, 1, 29)
    ]


def test_delivery_figures_are_not_reports(full):
    reports = rows(full, "earnings_spine", "TSLA", pl.col("report_date").dt.year() == 2023)
    assert reports["report_date"].to_list() == [
        date(2023, 1, 25),
        date(2023, 4, 19),
        date(2023, 7, 19),
        date(2023, 10, 18),
    ]


def test_a_report_before_the_open_moves_that_day(full):
    [report] = rows(full, "earnings_spine", "IBM", report_date=date(2014, 10, 20)).iter_rows(named=True)
    assert (report["timing"], report["reaction_date"]) == ("before_open", date(2014, 10, 20))
    assert report["reaction_ret"] == pytest.approx(-0.07113, abs=5e-6)


def test_eps_is_on_the_basis_of_its_own_day(full):
    assert rows(full, "earnings_spine", "AAPL", report_date=date(2020, 1, 28))["eps_actual"].item() == pytest.approx(
        4.99, abs=0.02
    )


def test_a_far_strike_gives_no_implied_move(full):
    snapshot = rows(full, "options_snapshots", "AAPL", quote_date=date(2020, 7, 29))
    assert snapshot.select("implied_move", "missing_reason").rows() == [(None, "no strike near the spot")]


def test_join_gives_the_trailing_year_that_was_public(full):
    trades = pl.DataFrame(
        {"symbol": "AAPL", "time": [datetime.fromisoformat(each) for each in ("2023-08-04 16:00", "2023-08-04 05:00")]}
    )
    joined = full.join(trades, "fundamentals", at="time", items=["net_income"], period="TTM")
    assert joined.select("net_income", "period_end").rows() == [
        (94_760e6, date(2023, 7, 1)),
        (94_321e6, date(2023, 4, 1)),
    ]


def test_explain_leads_to_raw_files_that_match_their_checksums(full_home):
    told = pitdb(
        "explain", "factor_panel", "market_equity", "--symbol", "AAPL", "--date", "2020-08-31", home=full_home
    ).stdout
    assert "prices.close = 129.04" in told
    assert "fundamentals.value = 4275634000" in told
    assert "corporate_actions.value = 4 " in told
    assert "public 2020-07-31 06:00:00 EDT by the rule sec_opening" in told
    files = re.findall(r"sha256 (\w+)\n.*\n.*\n +at (.*)", told)
    assert len(files) >= 3
    for sha256, path in files:
        assert hashlib.sha256(zstandard.decompress(Path(path).read_bytes())).hexdigest() == sha256


@pytest.mark.parametrize(
    ("table", "day"),
    [
        ("factor_panel", {"month_end": date(2021, 3, 31)}),
        ("earnings_spine", {"report_date": date(2021, 1, 27)}),
        ("options_snapshots", {"quote_date": date(2023, 8, 2)}),
    ],
)
def test_every_feature_and_label_that_has_a_value_leads_to_a_raw_file(full, full_home, table, day):
    stored = open_release(full_home, None)
    [row] = rows(full, table, "AAPL", **day).iter_rows(named=True)
    columns = [each.name for each in stored.release.table(table).columns if each.role and row[each.name] is not None]
    assert columns
    for column in columns:
        assert any("; raw " in line for line in Explainer(stored, FACTORS).cell(table, row, column)), column


def test_audit_finds_a_period_end_join_a_restated_value_and_a_recycled_ticker(full_home, tmp_path):
    lines = [
        "ticker,date,net_income",
        "AAPL,2023-07-01,19881",
        "KHC,2018-06-29,10941",
        "BBBY,2022-06-01,",
        "AAPL,2023-08-04,19881",
    ]
    (tmp_path / "theirs.csv").write_text("\n".join(lines))
    done = pitdb("audit", tmp_path / "theirs.csv", "--format", "json", home=full_home, expect=1)
    found = [(each["row"], each["finding"]) for each in json.loads(done.stdout)]
    assert found == [(1, "not public yet"), (2, "restated later"), (3, "ticker meant another company")]
    (tmp_path / "clean.csv").write_text("\n".join(lines[::4]))
    assert "no findings" in pitdb("audit", tmp_path / "clean.csv", home=full_home).stderr


def test_an_export_holds_no_label_that_was_not_known_yet(full, tmp_path):
    lists = full.as_of("2020-09-15").export("factor_panel", tmp_path / "panel.parquet")
    panel = pl.read_parquet(tmp_path / "panel.parquet")
    assert lists == json.loads((tmp_path / "panel.json").read_text())
    assert (lists["labels"], len(lists["features"])) == (["fwd_ret_1m"], len(FACTORS))
    assert panel["month_end"].max() == date(2020, 8, 31)
    assert panel.drop_nulls("fwd_ret_1m")["month_end"].max() == date(2020, 7, 31)


def test_status_gives_counts_and_lists_the_failures(full_home):
    said = pitdb("status", home=full_home).stdout
    assert re.search(r"Balance sheets: .*[\d,]+ reconciles", said)
    assert len(said.splitlines()) <= 24
    assert "of which dead or unlisted" in pitdb("status", "--all", home=full_home).stdout
    assert "insufficient" in pitdb("status", "--failures", home=full_home).stdout
