"""From the crawl to a snapshot, nothing that happens later may show: not in a value, nor in a null."""

from datetime import timedelta

import polars as pl
import pytest

import pitdb
from pitdb.engine.catalog import built_in
from pitdb.engine.differences import differences
from pitdb.release.promotion import promote
from pitdb.store.home import Home
from pitdb_tests import tiny
from pitdb_tests.proof import two_markets

pytestmark = pytest.mark.xdist_group("two markets")
DATED = {name: table for name, table in built_in().released_tables.items() if table.schema_name != "meta"}


@pytest.fixture(scope="module")
def databases(tmp_path_factory):
    def crawled(*, forked):
        two_markets.crawl(home := Home(tmp_path_factory.mktemp("market") / "home"), forked=forked)
        tiny.build(home)
        promote(home)
        return pitdb.connect(home.path)

    return crawled(forked=False), crawled(forked=True)


def differing(databases, name, time):
    """The cells that differ, but for the exceptions in docs/replay-proof.md."""
    sides = (database.as_of(time).table(name) for database in databases)
    sides = (rows.with_columns(pl.col("^(raw_sha256|evidence)$").str.head(0)) for rows in sides)
    if name == "vendor_statements":
        sides = (rows.remove(pl.col("item").str.contains("^(eps|shares)_")) for rows in sides)
    return differences(DATED[name], *(rows.collect() for rows in sides))


def test_snapshots_of_the_last_common_day_are_equal(databases):
    found = {name: differing(databases, name, two_markets.FORK + timedelta(1)) for name in DATED}
    assert {name: cells.head(3).rows() for name, cells in found.items() if cells.height} == {}


@pytest.mark.parametrize("name", ["corporate_actions", "daily_returns", "symbol_history", "delistings", "restatements"])
def test_the_markets_differ_afterwards(databases, name):
    assert differing(databases, name, two_markets.SIZE.last_day).height


def test_the_stocks_with_only_adjusted_prices_have_market_equity(databases):
    panel = databases[1].history("factor_panel").filter(month_end=two_markets.FORK, is_trading=True).collect()
    assert panel.filter(pl.col("close").is_null())["market_equity"].count() == len(two_markets.ONLY_ADJUSTED)
