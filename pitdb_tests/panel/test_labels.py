from datetime import date

import polars as pl
import pytest

from pitdb.contract.visibility import as_stored_at
from pitdb.research.panel.factor_panel import FACTOR_PANEL
from pitdb.research.panel.labels import labels
from pitdb.research.panel.months import cutoff_of
from pitdb_tests.panel import world

JAN, FEB, MAR, APR, MAY, JUN = (date(2020, *day) for day in ((1, 31), (2, 28), (3, 31), (4, 30), (5, 29), (6, 30)))
MID_MARCH = date(2020, 3, 12)


def labelled(last_dates, delisted_on=None, known_on=None, **delisting):
    """One stock that gains 10% a month, beside another that trades on. No replay may disagree with the result."""
    bars = [(1, day) for day in last_dates] + [(2, day) for day in (JAN, FEB, MAR, APR, MAY, JUN)]
    months = pl.DataFrame(bars, schema=["security_id", "last_date"], orient="row").with_columns(
        month_end=pl.col("last_date").dt.month_end(), ret_to_last_bar=0.1, is_price_only=False
    )
    months = months.with_columns(available_at=cutoff_of(pl.col("month_end"))).lazy()
    news = {"security_id": 1, "date": delisted_on, "available_at": world.noon(known_on or delisted_on or JAN, 1)}
    delistings = world.as_table("delistings", [news | delisting]).drop_nulls("date").lazy()
    hindsight = {name: at for name, at in FACTOR_PANEL.hindsight.items() if name.startswith("fwd")}

    def known(rows, cutoff):
        rows = as_stored_at(rows.with_columns(available_at=cutoff), hindsight, cutoff)
        return rows.drop_nulls("fwd_ret_status").sort("security_id", "month_end").collect()

    whole = labels(months, delistings)
    for cutoff in months.collect()["available_at"].unique():
        replayed = labels(as_stored_at(months, {}, cutoff), as_stored_at(delistings, {}, cutoff))
        assert known(replayed, cutoff).equals(known(whole, cutoff))
    rows = whole.filter(security_id=1).sort("month_end").select(pl.col("fwd_ret_1m").round(6), "fwd_ret_status")
    return rows.collect().rows()


@pytest.mark.parametrize(
    ("delisting", "last_label"),
    [
        ({"ret": -0.5, "is_performance": True}, (-0.45, "observed")),
        ({"is_performance": True}, (-0.23, "imputed")),
        ({"is_performance": False}, (0.1, "to_last_trade")),
    ],
)
def test_a_delisting_in_mid_month_enters_the_row_before(delisting, last_label):
    assert labelled([JAN, FEB, MID_MARCH], MID_MARCH, **delisting) == [
        (0.1, "observed"),
        last_label,
        (None, "delisted"),
    ]


def test_a_delisting_after_the_month_s_last_close_enters_that_month_s_row():
    assert labelled([JAN, FEB], FEB, is_performance=True) == [(0.1, "observed"), (-0.3, "imputed")]


def test_a_feed_that_just_stops_has_no_return():
    assert labelled([JAN, FEB, MID_MARCH]) == [(0.1, "observed"), (None, "feed_stopped"), (None, "feed_stopped")]


def test_prices_that_end_weeks_before_a_merger_give_no_label():
    assert labelled([JAN, FEB, date(2020, 3, 5)], MAR, is_performance=False)[1] == (None, "feed_stopped")


def test_a_stock_that_trades_on_after_its_delisting_keeps_its_observed_returns():
    assert labelled([JAN, FEB, MAR, APR], FEB, is_performance=True) == [
        *[(0.1, "observed")] * 3,
        (None, "feed_stopped"),
    ]


def test_a_delisting_enters_once_where_trading_stops_twice():
    rows = labelled([JAN, MAR], MAR, is_performance=True)
    assert rows == [(None, "feed_stopped"), (-0.3, "imputed")]


def test_news_of_a_delisting_counts_for_two_months():
    soon, late = (labelled([FEB, MID_MARCH], MID_MARCH, day, is_performance=True) for day in (APR, JUN))
    assert (soon[0], late[0]) == ((-0.23, "imputed"), (None, "feed_stopped"))


def test_a_dead_stock_is_in_the_panel_through_its_last_month(panel, tables):
    last_days = tables["daily_returns"].filter(pl.col("date") > date(2019, 11, 30), security_id=world.DEAD)
    before, last = panel.filter(security_id=world.DEAD).tail(2).rows(named=True)
    assert before["fwd_ret_1m"] == pytest.approx((last_days["ret"] + 1).product() * 0.7 - 1)
    assert (last["month_end"], last["is_trading"], last["fwd_ret_status"]) == (date(2019, 12, 31), False, "delisted")
    assert (last["ret_1_0"], last["market_equity"]) == (None, None)


def test_the_label_is_next_month_s_return(panel):
    rows = panel.with_columns(next_ret=pl.col("ret_1_0").shift(-1).over("security_id")).drop_nulls("next_ret")
    assert rows.height > 1000
    assert rows["fwd_ret_1m"].equals(rows["next_ret"])
