import gzip
from datetime import date

import polars as pl
import pytest

from pitdb.ingest.import_list import read_import_list
from pitdb.ingest.importing import Wanted, import_files
from pitdb.research.panel.factors import FACTORS
from pitdb.store.home import Home
from pitdb_tests import tiny
from pitdb_tests.panel import by_hand

APPLE = 320193
NAMES = [each.name for each in FACTORS]


def row_of(db, symbol, month_end):
    rows = db.history("factor_panel").filter(security_id=db.resolve(symbol, on=month_end), month_end=month_end)
    return rows.collect().row(0, named=True)


def test_apple_on_the_day_of_its_split(starter):
    row = row_of(starter, "AAPL", date(2020, 8, 31))
    assert row["market_equity"] == pytest.approx(2.2069e12, rel=5e-5)
    assert (round(row["ret_12_1"], 4), round(row["fwd_ret_1m"], 4)) == (1.0526, -0.1025)


def test_no_feature_is_later_than_its_cutoff_and_no_label_is_seen_at_it(starter):
    panel = starter.history("factor_panel").collect()
    times = panel.select(pl.col("^.*_at$").exclude("cutoff_at", "fwd_ret_known_at") <= pl.col("cutoff_at"))
    assert times["statements_at"].count() > 0
    assert all(each.all() for each in times)
    then = starter.as_of("2020-08-31 16:00").table("factor_panel").collect()
    assert then["month_end"].max() == date(2020, 8, 31)
    assert then.drop_nulls("fwd_ret_1m")["month_end"].max() == date(2020, 7, 31)


def test_a_split_that_no_file_records_gives_no_return_and_no_market_equity(starter):
    before, after = (row_of(starter, "AMZN", day) for day in (date(2022, 5, 31), date(2022, 6, 30)))
    assert (before["fwd_ret_1m"], before["fwd_ret_status"]) == (None, "broken")
    assert (after["ret_1_0"], after["market_equity"]) == (None, None)


def test_the_end_of_a_price_file_is_no_delisting(starter):
    assert row_of(starter, "KO", date(2019, 10, 31))["fwd_ret_status"] == "feed_stopped"


def test_every_factor_equals_one_worked_out_by_hand(full):
    market, apple, checked = by_hand.Market(full.history), full.resolve("AAPL", on="2020-01-02"), set()
    with_dividends = full.history("action_coverage").filter(security_id=apple, kind="dividend")
    dividends_known_until = with_dividends.select(pl.min("end_date")).collect().item()
    for month_end in (date(2014, 7, 31), date(2019, 6, 30), date(2020, 10, 31), date(2022, 5, 31), date(2023, 2, 28)):
        expected, row = by_hand.factors_of(market, apple, APPLE, month_end), row_of(full, "AAPL", month_end)
        if month_end > dividends_known_until:
            expected["div12m_me"] = None
        known = {name: value for name, value in expected.items() if value is not None}
        assert {name: row[name] for name in NAMES if row[name] is not None} == pytest.approx(known, rel=1e-6)
        checked |= known.keys()
    assert checked == set(NAMES)


def test_the_panel_up_to_2019_is_the_same_without_every_later_price_and_split(corpus, tmp_path):
    """These files have the splits and dividends in their own rows; Apple and Tesla split in August 2020."""
    listed = read_import_list(corpus / "starter.tsv", Wanted(corpus))
    prices = [each for each in listed if "DAILY_ADJUSTED" in str(each.path) and "_full_2020" in each.path.name]
    issuers = [each for each in listed if each.path.parent.name in ("2020-05-20", "2026-03-25", "2026-03-16")]

    def features(name, before):
        home = Home(tmp_path / name)
        import_files(home, issuers)
        for each in prices:
            header, *lines = gzip.decompress(each.path.read_bytes()).decode().splitlines()
            (path := tmp_path / each.path.stem).write_text(
                "\n".join([header, *(x for x in lines if "2013" < x < before)])
            )
            import_files(home, [Wanted(path, each.url, each.captured_at, each.params)])
        tiny.build(home)
        panel = tiny.dev(home, "factor_panel")
        return panel["month_end"].max().year, panel.filter(pl.col("month_end").dt.year() <= 2019).select(NAMES)

    (whole_year, whole), (cut_year, cut) = features("whole", "2021"), features("cut", "2020")
    assert (whole_year, cut_year) == (2020, 2019)
    assert all(whole[name].count() for name in ("market_equity", "be_me", "turnover_126d", "beta_60m"))
    assert whole.equals(cut)
