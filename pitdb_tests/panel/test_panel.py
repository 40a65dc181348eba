from datetime import date

import polars as pl
import pytest
from polars import col

from pitdb.engine.workspace import Workspace
from pitdb.research.panel.factors import FACTORS
from pitdb.store.home import Home
from pitdb_tests.panel import world

YEAR_END = date(2019, 12, 31)


@pytest.fixture(scope="module")
def troubled(tmp_path_factory, tables):
    """The last two years again, with one trouble for each of several stocks."""
    rows = dict(tables)

    def change(name, where, **columns):
        rows[name] = rows[name].with_columns(
            pl.when(where).then(pl.lit(value)).otherwise(column).alias(column) for column, value in columns.items()
        )

    def drop(where, *names):
        rows.update({name: rows[name].remove(where) for name in names})

    stock, day = col.security_id, col.date
    change("daily_returns", (stock == 3) & (day == date(2019, 12, 24)), ret=None, ret_status="suspected_split")
    drop(stock.is_in([4, 6]) & (day == date(2019, 12, 23)), "prices", "daily_returns")
    change("daily_returns", stock.is_in([4, 6]) & (day == date(2019, 12, 24)), ret=None, ret_status="gap")
    change("daily_returns", (stock == 4) & (day == date(2019, 12, 24)), gap_ret=0.01)
    drop(stock == 6, "action_coverage")
    change("institutional_holdings", (stock == 15) & (col.manager_cik > 1), shares=9e9, value_status="wrong_unit")
    change("insider_trades", col.cik == 16, security_title="Series A Preferred Stock")
    change("prices", stock == 5, close=None, volume=None)
    change("fundamentals", (col.cik == 7) & (col.unit == "USD"), unit="CAD")
    drop((col.cik == 8) & (col.period_end > date(2018, 3, 31)), "fundamentals")
    change("kind_history", stock == 9, is_primary=False)
    change("kind_history", stock == 10, kind="fund", is_primary=False)
    change("fundamentals", (col.cik == 11) & (col.period_end > date(2019, 3, 1)), accession="annual report")
    filed = {"filing_date": date(2019, 3, 1), "available_at": world.noon(date(2019, 3, 1))}
    rows["balance_checks"] = world.as_table("balance_checks", [{"accession": "annual report", "form": "20-F"}], **filed)
    change("fundamentals", (col.cik == 12) & (col.item == "shares_outstanding"), value=1000.0)
    change("daily_returns", (stock == 13) & col.ret.is_not_null(), ret_status="price_only")
    drop((stock == 13) & (col.kind == "dividend"), "action_coverage")
    change("fundamentals", (col.cik == 14) & (col.item == "equity"), value=-1e9)
    panel = world.panel_of(Home(tmp_path_factory.mktemp("troubled")), rows, among={2018, 2019, 2020})
    return lambda stock, end=YEAR_END: next(panel.filter(security_id=stock, month_end=end).iter_rows(named=True), None)


def nulls(row, *names):
    return [name for name in names if row[name] is None]


def test_there_are_at_least_45_factors():
    assert len({each.name for each in FACTORS}) == len(FACTORS) >= 45


def test_a_month_that_is_not_over_has_no_row_and_gives_no_label(panel):
    last = panel.filter(col.month_end == col.month_end.max())
    assert world.LAST_DAY.month == 2
    assert set(last.select("month_end", "fwd_ret_1m", "fwd_ret_status").rows()) == {(date(2020, 1, 31), None, None)}


def test_the_industry_is_that_of_the_time(panel):
    assert panel.filter(security_id=1).tail(3)["sic"].to_list() == [2000, 3571, 3571]


def test_a_break_voids_what_spans_it_and_the_share_count_before_it(troubled):
    spanning = ["ret_1_0", "rvol_21d", "rmax1_21d", "prc_highprc_252d", "market_equity", "be_me", "short_interest"]
    assert nulls(troubled(3), *spanning, "ret_12_1", "gp_at", "dolvol_126d") == spanning
    assert troubled(3, date(2020, 1, 31))["ret_12_1"] is None
    assert troubled(3, date(2019, 11, 30))["fwd_ret_status"] == "broken"


def test_a_gap_voids_the_month_only_where_it_could_hide_a_split(troubled):
    assert nulls(troubled(4), "ret_1_0", "market_equity", "rvol_21d") == []
    assert nulls(troubled(6), "ret_1_0", "market_equity", "rvol_21d") == ["ret_1_0", "market_equity"]
    assert [troubled(stock, date(2019, 11, 30))["fwd_ret_status"] for stock in (4, 6)] == ["observed", "broken"]
    assert [troubled(stock, date(2020, 1, 31))["ret_12_1"] is None for stock in (4, 6)] == [False, True]


def test_a_flagged_13f_line_is_not_summed(troubled):
    assert (troubled(15)["inst_ownership"] or 0) < 0.1


def test_trades_in_preferred_stock_do_not_count(troubled, panel):
    assert troubled(16)["insider_npr"] is None
    assert panel.filter(security_id=16, month_end=YEAR_END)["insider_npr"].item() is not None


def test_fully_adjusted_prices_give_only_the_factors_of_returns(troubled):
    of_levels = ["market_equity", "dolvol_126d", "ami_126d", "turnover_126d", "zero_trades_126d", "be_me"]
    assert nulls(troubled(5), *of_levels, "ret_12_1", "rvol_21d", "prc_highprc_252d", "fwd_ret_1m") == of_levels


def test_statements_in_another_currency_never_meet_the_price(troubled):
    priced = ["be_me", "ni_me", "sale_me", "ocf_me", "ebitda_mev", "eqnpo_me", "debt_me", "rd_me", "z_score"]
    assert nulls(troubled(7), *priced, "gp_at", "at_gr1", "market_equity") == priced


def test_statements_and_share_counts_expire(troubled):
    names = ["market_equity", "gp_at", "cash_at", "niq_at", "statement_date"]
    assert nulls(troubled(8, date(2019, 8, 31)), *names) == []
    assert nulls(troubled(8, date(2019, 10, 31)), *names) == names


def test_other_classes_and_funds_have_no_rows(troubled):
    assert (troubled(9), troubled(10)) == (None, None)


@pytest.mark.parametrize("stock", [11, 12], ids=["a receipt for ordinary shares", "the units of another class"])
def test_a_count_of_something_other_than_what_trades_gives_no_market_equity(troubled, stock):
    assert nulls(troubled(stock), "market_equity", "inst_ownership", "gp_at") == ["market_equity", "inst_ownership"]


def test_unknown_dividends_are_not_zero(troubled):
    assert (troubled(13)["div12m_me"], troubled(13)["fwd_ret_is_price_only"]) == (None, True)


def test_negative_book_equity_gives_no_ratio(troubled):
    assert nulls(troubled(14), "be_me", "ope_be", "ni_me") == ["be_me", "ope_be"]


def test_a_new_holding_company_keeps_the_past_of_the_old(home, tables, panel):
    links, took_over = tables["issuer_history"], date(2019, 12, 10)
    new = links.filter(cik=1).with_columns(cik=101, start_date=took_over, available_at=world.noon(took_over))
    ended = links.with_columns(
        end_date=pl.when(cik=1).then(date(2019, 12, 9)), end_known_at=pl.when(cik=1).then(world.noon(took_over))
    )
    reorganized = tables | {
        "issuer_history": world.as_table("issuer_history", pl.concat([ended, new], how="vertical_relaxed"))
    }
    after, before = (
        rows.filter(security_id=1, month_end=YEAR_END).row(0, named=True)
        for rows in (world.panel_of(home, reorganized, among={2018, 2019}), panel)
    )
    kept = ("market_equity", "be_me", "ni_me", "at_gr1", "niq_su", "insider_npr")
    assert (after["cik"], after["sic"], nulls(after, *kept)) == (101, 2000, [])
    assert [after[name] for name in kept] == [before[name] for name in kept]


def test_a_few_stocks_are_no_market(home, tables):
    few = {name: tables[name].filter(col.security_id < 5) for name in ("prices", "daily_returns")}
    panel = world.panel_of(home, tables | few, among={2019})
    assert (panel["announcement_return"].count(), panel["rvol_21d"].count()) == (0, 48)


@pytest.mark.parametrize(
    ("until", "rebuilt"),
    [(date(2020, 2, 13), [[], [2020], []]), (date(2020, 1, 30), [[2020], [2020], [2019, 2020]])],
    ids=["in mid-month", "over a month end"],
)
def test_new_days_rebuild_only_the_last_years_and_give_the_same_files(built_home, tables, until, rebuilt):
    whole = Workspace(built_home).dev.built(world.factor_panel)
    daily = {name: tables[name] for name in ("prices", "daily_returns")}
    world.panel_of(built_home, {name: rows.filter(col.date <= until) for name, rows in daily.items()})
    world.store(built_home, daily)
    assert [each.years for each in world.build(built_home)] == rebuilt
    assert Workspace(built_home).dev.built(world.factor_panel) == whole
