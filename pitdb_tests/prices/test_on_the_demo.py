import duckdb
import polars as pl
import pytest

from pitdb.demo import simulate


def test_crawled_returns_are_the_simulated_ones(demo):
    market = simulate()
    holders = market.symbols().select("cusip", "symbol")
    spans = demo.history("symbol_history").select("security_id", "symbol").unique().collect()
    truth = market.table("bars").join(holders, on="cusip").join(spans, on="symbol")
    ours = demo.history("daily_returns").drop_nulls("ret").collect()
    both = ours.join(truth.unique(["security_id", "date"]), on=["security_id", "date"])
    assert both.height == ours.height > 10_000
    assert (both["ret"] - both["ret_right"]).abs().max() < 1e-9


def test_a_duckdb_client_sees_the_releases_analytics(demo_home, demo):
    query = "select count(moving_average_20d), max(moving_average_20d) from price_analytics"
    with duckdb.connect(demo_home / "pitdb.duckdb", read_only=True) as connection:
        assert connection.sql("from release").fetchall() == [(demo.release,)]
        [(averages, highest)] = connection.sql(query).fetchall()
    assert averages > 10_000
    assert demo.as_of().sql(query).row(0) == (averages, pytest.approx(highest))


def test_a_dead_companys_symbol_still_gives_its_prices(demo):
    ended = demo.history("symbol_history").filter(pl.col("symbol").is_unique(), pl.col("end_date").is_not_null())
    symbol, security_id = ended.select("symbol", "security_id").collect().row(0)
    assert set(demo.as_of().prices(symbol)["security_id"]) == {security_id}
