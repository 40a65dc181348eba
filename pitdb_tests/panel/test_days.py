"""The panel for days and weeks, on the simulated market."""

import random
from datetime import date, timedelta

import pytest
from polars import col
from polars.testing import assert_frame_equal

import pitdb
from pitdb.research.panel.factors import FACTORS
from pitdb.research.panel.factors.statements import WITHOUT_PRICES

pytestmark = pytest.mark.xdist_group("days")

KEY = ["security_id", "date"]
NAMES = [factor.name for factor in FACTORS]


@pytest.fixture(scope="module")
def days(demo):
    return demo.as_of().panel("day", horizons=[1, 5])


def test_on_a_months_last_day_it_is_the_monthly_panel(demo, days):
    months = demo.history("factor_panel").filter("is_trading").collect()
    shared = [name for name in days.columns if name in months.columns]
    assert set(NAMES) < set(shared)
    assert_frame_equal(
        days.join(months, on="date", how="semi").select(shared).sort(KEY),
        months.select(shared).sort(KEY),
        rel_tol=1e-12,
    )


@pytest.mark.parametrize("seed", range(6))
def test_each_days_rows_are_those_of_a_snapshot_at_its_close(demo, days, seed):
    """Half of the days bring a filing."""
    changes = days.filter(col.statement_date != col.statement_date.shift().over("security_id"))
    cutoff = random.Random(seed).choice((changes if seed % 2 else days)["cutoff_at"].to_list())
    rows = days.filter(cutoff_at=cutoff)
    then = demo.as_of(cutoff).panel("day", start=rows["date"][0], horizons=[1])
    assert then["fwd_ret_1d"].count() == 0
    assert_frame_equal(then.drop("fwd_ret_1d"), rows.drop("fwd_ret_1d", "fwd_ret_5d"))


def test_factors_follow_the_days_close_and_that_days_filings(demo, days):
    rows = days.select(*KEY, "cutoff_at", "close", "market_equity", "ni_me", "short_interest", "gp_at")
    joined = demo.join(
        rows, "fundamentals", at="cutoff_at", items=["net_income", "shares_outstanding"], period="TTM", adjust="split"
    )
    joined = demo.join(joined, "accounting_factors", at="cutoff_at", items=["gp_at"])
    assert_frame_equal(joined.select("gp_at"), joined.select(gp_at="gp_at_accounting_factors"))
    valued = joined.drop_nulls(["ni_me", "shares_outstanding"])
    assert valued.height > days.height / 2
    assert (valued["ni_me"] * valued["market_equity"]).to_list() == pytest.approx(valued["net_income"].to_list())
    assert (valued["market_equity"] / valued["close"]).to_list() == pytest.approx(
        valued["shares_outstanding"].to_list()
    )


def test_ownership_follows_each_publication(demo, days):
    rows = days.select(*KEY, "cutoff_at", "days_to_cover", held=col.inst_ownership * col.market_equity / col.close)
    short = demo.join(rows, "short_interest", at="cutoff_at", items=["days_to_cover"]).drop_nulls("days_to_cover")
    assert short.height
    assert short["days_to_cover"].to_list() == short["days_to_cover_short_interest"].to_list()
    held = demo.join(rows, "institutional_holdings", at="cutoff_at").filter(
        col.date.is_in([date(2024, 5, 15), date(2024, 5, 16)])
    )
    assert held["period_end"].n_unique() == 2
    assert held["held"].to_list() == pytest.approx(held["shares"].to_list())


def test_labels_compound_the_next_days_and_count_a_delisting_once(demo, days):
    returns = demo.history("daily_returns").sort(KEY).collect()
    ahead = returns.select(*KEY, expected=(col.ret.log1p().rolling_sum(5).shift(-5).exp() - 1).over("security_id"))
    both = days.join(ahead, on=KEY).drop_nulls("expected")
    assert both["fwd_ret_5d"].to_list() == pytest.approx(both["expected"].to_list(), abs=1e-12)
    failed = demo.history("delistings").filter("is_performance").collect().row(0, named=True)
    last = days.filter(security_id=failed["security_id"]).tail(2).join(returns, on=KEY)
    assert last["fwd_ret_1d"].to_list() == pytest.approx([last["ret"][1], -0.3])
    assert last["fwd_ret_5d"].to_list() == pytest.approx([(1 + last["ret"][1]) * 0.7 - 1, -0.3])
    before_the_news = demo.as_of(failed["available_at"] - timedelta(seconds=1)).panel(
        "day", start=last["date"][1], horizons=[1]
    )
    assert before_the_news.filter(security_id=failed["security_id"])["fwd_ret_1d"].to_list() == [None]


def test_a_week_is_its_last_trading_day(demo, days):
    weeks = demo.as_of().panel("week", start="2024-03-20", end="2024-04-10", horizons=[1, 5])
    assert weeks["date"].unique().to_list() == [date(2024, 3, 22), date(2024, 3, 28), date(2024, 4, 5)]
    assert_frame_equal(weeks, days.join(weeks, on="date", how="semi", maintain_order="left"))
    assert demo.as_of("2000-01-03").panel("day", horizons=[1, 5]).schema == days.schema
    with pytest.raises(pitdb.PitdbError, match="whole numbers"):
        demo.as_of().panel("day", horizons=[0])


def test_accounting_factors_are_the_panels_own(demo):
    names = [factor.name for factor in WITHOUT_PRICES]
    months = demo.history("factor_panel").drop_nulls("statement_date").collect()
    joined = demo.join(months.select("cik", "cutoff_at"), "accounting_factors", at="cutoff_at", items=names)
    assert_frame_equal(joined.select(names), months.select(names))
