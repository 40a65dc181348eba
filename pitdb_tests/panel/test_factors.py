from datetime import date

import pytest

from pitdb.clock.calendar import sessions
from pitdb.research.panel.factors import FACTORS
from pitdb_tests.panel import by_hand


@pytest.fixture(scope="module")
def market(tables, panel):
    everything = {**tables, "factor_panel": panel, "trading_calendar": sessions()}
    return by_hand.Market(lambda name: everything[name].lazy())


@pytest.mark.parametrize(
    ("stock", "month_end"),
    [(1, date(2020, 1, 31)), (2, date(2019, 12, 31)), (2, date(2020, 1, 31)), (3, date(2019, 12, 31))],
    ids=["split in the summer", "split that month", "split since the last count", "no split"],
)
def test_every_factor_equals_one_worked_out_by_hand(market, panel, stock, month_end):
    expected = by_hand.factors_of(market, stock, stock, month_end)
    row = panel.filter(security_id=stock, month_end=month_end).row(0, named=True)
    assert [name for name, value in expected.items() if value is None] == []
    assert {each.name: row[each.name] for each in FACTORS} == pytest.approx(expected, rel=1e-8)
