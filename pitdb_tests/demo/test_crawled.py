"""The tables that `pitdb demo` builds, against the simulator's truth."""

from datetime import timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pitdb_tests.support import pitdb

ITEMS = {"revenue": "Revenues", "net_income": "NetIncomeLoss", "gross_profit": "GrossProfit"}


@pytest.fixture(scope="module")
def table(demo):
    return lambda name: demo.history(name).collect()


@pytest.fixture(scope="module")
def ids(demo, market):
    served = market.securities()
    days = served["last_trade_date"].fill_null(market.today)
    found = [demo.resolve(symbol, on=day) for symbol, day in zip(served["symbol"], days, strict=True)]
    return served.with_columns(security_id=pl.Series(found))


def placed(truth, ids):
    return truth.join(ids.select("cusip", "security_id"), on="cusip")


def assert_same(ours, truth, *columns):
    assert truth.height
    key = [each for each in columns if not truth.schema[each].is_float()]
    assert_frame_equal(
        ours.select(columns).sort(key), truth.select(columns).sort(key), check_dtypes=False, abs_tol=1e-6
    )


def test_each_security_is_found_once_with_its_issuer_and_its_last_day(table, ids, market):
    securities = table("security")
    assert securities.height == market.securities().height
    ours = securities.join(ids, on="security_id", how="semi")
    assert_same(ours, ids, "security_id", "cik", "is_primary", "first_trade_date", "last_trade_date")


def test_symbols_change_hands_on_the_true_days(table, ids, market):
    ours = table("symbol_history").join(ids, on="security_id", how="semi")
    assert_same(ours, placed(market.symbols(), ids), "security_id", "symbol", "start_date", "end_date")


def test_a_recycled_ticker_leads_to_two_securities(demo, market):
    old, new = market.cases["recycled_from"], market.cases["recycled_to"]
    symbol = new.securities[0].symbol_on(market.today)
    assert demo.resolve(symbol, on=old.last_trade.replace(day=1, month=2)) != demo.resolve(symbol, on=market.today)


def test_prices_are_as_traded_on_every_day(table, ids, market):
    columns = ("security_id", "date", "open", "high", "low", "close", "volume")
    assert_same(table("prices"), placed(market.table("bars"), ids), *columns)


def test_splits_and_dividends(table, ids, market):
    ours = table("corporate_actions").filter(pl.col("ex_date") <= market.today)
    assert_same(ours, placed(market.table("actions"), ids), "security_id", "ex_date", "kind", "value")


def test_returns_count_splits_and_dividends(table, ids, market):
    truth = placed(market.table("bars"), ids).filter(pl.col("date") > pl.min("date").over("cusip"))
    assert_same(
        table("daily_returns").join(truth, on=["security_id", "date"], how="semi"), truth, "security_id", "date", "ret"
    )


def test_delistings(table, ids, market):
    ours = table("delistings").join(ids, on="security_id", how="semi")
    assert_same(ours, placed(market.delistings(), ids), "security_id", "date")


def test_filings_are_public_when_they_truly_were_and_never_before(table, market):
    indexed = market.table("filings").filter(pl.col("filing_date") < market.today)
    both = indexed.join(table("filings"), on=["cik", "accession"], how="left")
    assert both["available_at"].null_count() == 0
    assert both.filter(pl.col("available_at") < pl.col("public_at")).is_empty()
    # The last month's times are read as the later of two possible clocks.
    settled = both.filter(pl.col("filing_date") < market.today - timedelta(days=31))
    assert (settled["available_at"] == settled["public_at"]).mean() > 0.95


@pytest.mark.parametrize("item", ITEMS)
def test_each_quarter_has_its_true_figure_as_first_filed(table, market, item):
    truth = market.table("statements").filter(period="Q").sort("public_at").unique(["cik", "period_end"], keep="first")
    ours = table("original_filings").filter(item=item, period="Q").join(truth, on=["cik", "period_end"], how="semi")
    assert_same(ours, truth.with_columns(value=ITEMS[item]), "cik", "period_end", "value")


def test_a_restatement_is_seen_only_from_its_filing_on(demo, market):
    versions = market.table("statements", market.cases["restatement"]).filter(period="TTM")
    amended = versions.filter(form="10-K/A").row(0, named=True)
    original = versions.filter(form="10-K", period_end=amended["period_end"]).row(0, named=True)
    year = {"cik": amended["cik"], "item": "net_income", "period": "FY", "period_end": amended["period_end"]}
    for version in (original, amended):
        seen = demo.as_of(version["public_at"]).table("fundamentals").filter(**year).collect()
        assert seen["value"].to_list() == [version["NetIncomeLoss"]]
    assert original["NetIncomeLoss"] != amended["NetIncomeLoss"]


def test_earnings_have_their_true_day_and_reaction(table, ids, market):
    truth = market.table("reports").join(ids.filter("is_primary").select("cik", "security_id"), on="cik")
    ours = table("earnings").filter(pl.col("superseded_at").is_null()).join(truth, on="security_id", how="semi")
    assert_same(ours, truth, "security_id", "report_date", "timing", "reaction_date")
    # Until its statement is filed, a quarter of 13 weeks is known only by the vendors' month end.
    filed = truth.join(market.table("statements"), on=["cik", "period_end"], how="semi")
    key = ["security_id", "report_date"]
    assert_same(ours.join(filed, on=key, how="semi"), filed, *key, "period_end")


def test_a_chain_is_fetched_around_every_report(table, ids, market):
    reports = market.table("reports")
    served = ids.drop_nulls("vendor_symbol").filter("is_primary")
    wanted = reports.join(served, on="cik").select("security_id", date="report_date")
    assert wanted.height
    assert wanted.join(table("option_quotes"), on=["security_id", "date"], how="anti").is_empty()


def test_short_volume_and_short_interest(table, ids, market):
    for name, day, value in (
        ("short_volume", "date", "short_volume"),
        ("short_interest", "settlement_date", "shares_short"),
    ):
        ours = table(name).sort("available_at").unique(["security_id", day], keep="first")
        truth = placed(market.table(name), ids).filter(pl.col(day).is_between(ours[day].min(), ours[day].max()))
        assert_same(ours, truth, "security_id", day, value)


def test_insider_trades_and_holdings_are_never_early(table, market):
    trades = table("insider_trades").join(market.table("insider_trades"), on="accession", suffix="_true")
    assert trades.height > 0.9 * market.table("insider_trades").height
    assert trades.filter(
        (pl.col("available_at") < pl.col("accepted_at")) | (pl.col("shares") != pl.col("shares_true"))
    ).is_empty()
    holdings = table("institutional_holdings").join(market.table("holdings"), on=["accession", "cusip"], suffix="_true")
    assert holdings.height > 0.8 * market.table("holdings").height
    assert holdings.filter(
        (pl.col("available_at") < pl.col("accepted_at")) | (pl.col("shares") != pl.col("shares_true"))
    ).is_empty()


def test_a_second_demo_fetches_nothing_and_changes_nothing(demo_home, demo):
    printed = pitdb("demo", home=demo_home).stdout
    assert "SIMULATED" in printed
    assert "Fetched 0 files" in printed
    assert f"Release {demo.release} stays" in printed
