"""The master against a market that knows its own truth."""

from datetime import timedelta

import polars as pl
import pytest

from pitdb.demo import simulate


@pytest.fixture(scope="module")
def market():
    return simulate()


def test_every_security_has_its_issuer_and_its_days(demo, market):
    columns = ["cik", "is_primary", "first_trade_date", "last_trade_date"]
    found = demo.history("security").select(columns).sort(pl.all()).collect()
    assert found.rows() == market.securities().select(columns).sort(pl.all()).rows()


def test_a_symbol_never_leads_to_another_security(demo, market):
    ids = {}
    for cusip, symbol, start, end in market.symbols().iter_rows():
        ids.setdefault(cusip, set()).add(demo.resolve(symbol, on=end or market.today))
        if cusip != market.cases["recycled_from"].securities[0].cusip:
            ids[cusip].add(demo.resolve(symbol, on=start))
    assert (
        sorted(each for its in ids.values() for each in its)
        == demo.history("security").collect()["security_id"].to_list()
    )


def test_the_universe_holds_the_dead_until_they_die(demo, market):
    last_trade = market.cases["bankruptcy"].last_trade
    for day in (last_trade, last_trade + timedelta(days=7)):
        listed = {(each.company.cik, each.symbol_on(day)) for each in market.listed(day) if each.share_class != "B"}
        assert set(demo.as_of(f"{day} 12:00").universe()["cik", "symbol"].rows()) == listed
