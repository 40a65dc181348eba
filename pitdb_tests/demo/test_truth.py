from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from pitdb.demo import Size, captures, simulate
from pitdb.demo.market import PUBLISHED
from pitdb.demo.truth import accounts
from pitdb.errors import UsageError

col = pl.col


def t_statistic(values):
    return values.mean() / values.std() * len(values) ** 0.5


def slope(frame, x, y):
    return frame.select(pl.cov(x, y) / col(x).var()).item()


def test_a_seed_fixes_every_byte():
    size = Size(companies=2, first_year=2023)
    first, again, other = (list(captures(simulate(size, seed))) for seed in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("name", PUBLISHED)
def test_an_earlier_market_is_a_prefix(market, name):
    day = date(2022, 8, 1)
    earlier, later = market.as_of(day).table(name), market.table(name)
    assert 0 < len(earlier) < len(later)
    assert_frame_equal(earlier, later.filter(col(PUBLISHED[name]) <= day))


def test_an_earlier_market_knows_no_fate_and_no_later_name(market):
    earlier = market.as_of(date(2021, 6, 1))
    assert earlier.delistings().is_empty()
    assert earlier.symbols()["end_date"].is_null().all()
    assert "ZOLD" in earlier.by_vendor_symbol
    assert earlier.by_vendor_symbol["ZCYC"].company == market.cases["recycled_from"]


def test_impossible_sizes_and_days_are_refused(market):
    with pytest.raises(UsageError, match="companies"):
        Size(companies=0)
    with pytest.raises(UsageError, match="outside"):
        market.as_of(date(2030, 1, 1))


def test_bars_are_sound_and_cover_every_listed_day(market):
    bars = market.table("bars")
    sound = (col("low") > 0) & (col("low") <= pl.min_horizontal("open", "close")) & (col("volume") > 0)
    assert bars.select((sound & (col("high") >= pl.max_horizontal("open", "close"))).all()).item()
    assert bars["ret"].abs().max() < 0.25
    assert len(bars) == sum(len(market.listed(day)) for day in market.trading_days)


@pytest.mark.parametrize(("case", "ratio"), [("split", 4.0), ("reverse_split", 0.1)])
def test_a_split_moves_the_price_and_rewrites_per_share_figures(market, case, ratio):
    company = market.cases[case]
    bars = market.table("bars", company).with_columns(fall=col("close").shift() / col("close"))
    assert bars.filter(date=company.case_day)["fall"].item() == pytest.approx(ratio, rel=0.1)
    shares = market.table("facts", company).filter(concept="CommonStockSharesOutstanding")
    rewritten = shares.group_by("period_end").agg(col("value").last() / col("value").first())
    assert set(rewritten["value"].round(3)) == {1.0, ratio}


def test_no_symbol_has_two_holders(market):
    spans = market.symbols().sort("symbol", "start_date")
    earlier_end = col("end_date").fill_null(date.max).shift().over("symbol")
    assert spans.filter(col("start_date") <= earlier_end).is_empty()
    assert spans.filter(symbol="ZCYC")["cusip"].n_unique() == 2
    assert spans.filter(col("symbol").is_in(["ZOLD", "ZNEW"]))["cusip"].n_unique() == 1


def test_the_books_add_up(market):
    rows = market.table("statements")
    assert (rows["Assets"] == rows["Liabilities"] + rows["StockholdersEquity"]).all()
    assert (rows["GrossProfit"] == rows["Revenues"] - rows["CostOfRevenue"]).all()
    flows = rows[accounts.OPERATING] + rows[accounts.INVESTING] + rows[accounts.FINANCING]
    assert (flows == rows[accounts.CASH_CHANGE]).all()


def test_filings_tag_no_fourth_quarter_and_cash_flows_year_to_date(market):
    facts = market.table("facts")
    assert set(facts.filter(fiscal_quarter=4)["quarters"]) == {0, 4}
    cash = facts.filter(statement="CF")
    assert (cash["quarters"] == cash["fiscal_quarter"]).all()
    assert not facts["accession", "concept", "period_start", "period_end"].is_duplicated().any()
    assert (facts["period_end"] < facts["filing_date"]).all()


def test_only_a_restatement_changes_revenue(market):
    revenue = market.table("facts").filter(concept="Revenues")
    changed = revenue.filter(col("value").n_unique().over("cik", "period_start", "period_end") > 1)
    assert set(changed["cik"]) == set(market.table("filings").filter(form="10-K/A")["cik"])
    assert market.cases["restatement"].cik in changed["cik"]


def test_the_other_cases_happen(market):
    def table(name, case):
        return market.table(name, market.cases[case])

    assert set(table("reports", "fiscal_year")["period_end"].dt.weekday()) == {6}
    assert table("reports", "placeholder_dates")["placeholder"].sum() == 1
    assert len(table("actions", "dividends")) >= 14
    assert table("bars", "share_classes")["cusip"].n_unique() == 2
    assert all("25-NSE" in table("filings", case)["form"] for case in ("bankruptcy", "acquisition"))
    short = table("short_interest", "short_interest_revision")
    revised = short.filter(col("previous_short") != col("shares_short").shift())
    assert revised["revises_previous"].to_list() == [True]
    for timing in ("before_open", "after_close"):
        reports = table("reports", timing)
        assert set(reports["reaction_date"] > reports["report_date"]) == {timing == "after_close"}


def monthly_panel(market):
    """Each month end's next return, for the primary stocks."""
    stocks = market.securities().filter("is_primary").select("cusip", "cik")
    months = market.table("bars").join(stocks, on="cusip").group_by("cik", day=col("date").dt.month_end())
    returns = months.agg((col("ret") + 1).product() - 1).sort("day")
    return returns.with_columns(forward=col("ret").shift(-1).over("cik")).drop_nulls()


def tercile_spread(panel, signals, dated_by):
    rows = panel.join_asof(
        signals.sort(dated_by), left_on="day", right_on=dated_by, by="cik", check_sortedness=False
    ).drop_nulls("signal")
    rank, forward = (col("signal").rank() - 0.5) / pl.len(), col("forward")
    spread = forward.filter(rank > 2 / 3).mean() - forward.filter(rank < 1 / 3).mean()
    return rows.group_by("day").agg(spread=spread)["spread"].drop_nulls()


def test_a_simple_sort_recovers_the_premium(market):
    signals = market.table("statements").filter(period="TTM")
    signals = signals.with_columns(signal=col("GrossProfit") / col("Assets"))
    spread = tercile_spread(monthly_panel(market), signals, "filing_date")
    assert t_statistic(spread) > 3
    assert market.planted.premium < spread.mean() < 3 * market.planted.premium


def test_a_period_end_join_looks_far_too_good(market):
    signals = market.table("statements").filter(period="Q")
    signals = signals.with_columns(signal=col("NetIncomeLoss") / col("Assets"))
    honest, naive = (tercile_spread(monthly_panel(market), signals, by) for by in ("filing_date", "period_end"))
    assert naive.mean() > 1.8 * honest.mean() > 0


def test_prices_jump_on_a_surprise_and_then_drift(market):
    days = market.planted.drift_days
    own = market.table("bars").join(market.table("factors"), on="date", maintain_order="left")
    own = own.with_columns(own=col("ret") - col("Mkt-RF"))
    own = own.with_columns(after=col("own").rolling_sum(days).shift(-days).over("cusip"))
    events = market.table("reports").join(market.securities().filter("is_primary"), on="cik")
    events = events.join(own, left_on=["cusip", "reaction_date"], right_on=["cusip", "date"]).drop_nulls("after")
    assert slope(events, "surprise", "own") == pytest.approx(market.planted.jump, rel=0.1)
    assert slope(events, "surprise", "after") == pytest.approx(market.planted.drift, rel=0.5)


def test_a_straddle_is_dear_before_a_report_and_cheap_after(market):
    stock = market.cases["after_close"].securities[0]
    report = market.table("reports", stock).row(3, named=True)

    def straddle(day):
        spot = market.table("bars", stock).filter(date=day)["close"].item()
        chain = market.chain(stock, day).filter(col("expiry") >= report["reaction_date"])
        nearest = chain.sort("expiry", (col("strike") - spot).abs()).head(2)
        return nearest["mark"].sum() / spot

    expected_move = np.sqrt(2 / np.pi) * market.planted.implied_jump
    assert straddle(report["report_date"]) > expected_move > straddle(report["reaction_date"])


def test_a_long_history_begins_each_source_when_it_really_began():
    market = simulate(Size(companies=1, first_year=1990, last_day=date(2010, 6, 30)))
    assert market.table("filings")["filing_date"].min().year == 1994
    assert market.table("facts")["filing_date"].min().year == 2009
    assert market.table("short_interest").is_empty()
    assert len(list(captures(market))) > 10
