from datetime import date

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import pitdb
from pitdb_tests.forks import command


@pytest.fixture(scope="module")
def then(demo):
    return demo.as_of("2024-06-03")


@pytest.fixture(scope="module")
def symbols(then):
    return then.universe()["symbol"].sort().reverse()


@pytest.mark.parametrize("adjust", ["none", "split", "total"])
def test_a_list_and_a_matrix_have_each_stocks_own_prices(then, symbols, adjust):
    days = {"start": "2022-02-01", "end": date(2023, 9, 29)}
    long, wide = then.prices(symbols, adjust, **days), then.matrix("close", symbols, adjust, **days)
    assert wide.columns == ["date", *symbols]
    for symbol in symbols[::3]:
        alone = then.prices(symbol, adjust).filter(pl.col("date").is_between(date(2022, 2, 1), days["end"]))
        assert_frame_equal(long.filter(symbol=symbol).drop("symbol"), alone)
        assert_frame_equal(wide.select("date", close=symbol).drop_nulls(), alone.select("date", "close").drop_nulls())


def test_no_symbols_means_all_and_two_holders_of_a_symbol_get_a_column_each(demo):
    now = demo.as_of()
    returns = now.matrix("ret")
    assert (
        returns.width - 1
        == now.prices()["security_id"].n_unique()
        == demo.sql("select count(distinct security_id) from prices").item()
    )
    recycled = [name.partition("_")[0] for name in returns.columns if "_" in name]
    assert len(recycled) == 2 * len(set(recycled)) > 0
    assert now.prices([]).is_empty()


def test_lists_of_statements_and_ids(demo, then, symbols):
    assert (
        demo.resolve(symbols.to_list(), on="2024-06-03")
        == then.universe().sort("symbol", descending=True)["security_id"].to_list()
    )
    both = then.fundamentals(symbols[:2], items=["eps_diluted"], period="FY", adjust="split")
    for symbol in symbols[:2]:
        alone = then.fundamentals(symbol, items=["eps_diluted"], period="FY", adjust="split")
        assert alone.height
        assert_frame_equal(both.filter(symbol=symbol).drop("symbol", "security_id"), alone)
    with pytest.raises(pitdb.UnknownSymbol, match="NOPE"):
        then.prices([symbols[0], "NOPE"])


def test_sql_sees_the_users_frames_and_still_nothing_later(then):
    mine = pd.DataFrame({"security_id": [1, 2]})
    query = "select max(date) from prices join {} using (security_id)"
    assert (
        then.sql(query.format("mine")).item()
        == then.sql(query.format("given"), given=pl.from_pandas(mine)).item()
        == date(2024, 5, 31)
    )
    with pytest.raises(pitdb.PitdbError, match="no table has"):
        then.sql("from prices", prices=mine)


def test_ziplines_folder_gives_back_the_total_returns(demo, demo_home, tmp_path):
    command("export", "prices", "--format", "zipline", "--output", tmp_path, home=demo_home)
    rows = pl.read_csv(tmp_path / "daily" / "ZSPL.csv", try_parse_dates=True)
    assert rows.columns == ["date", "open", "high", "low", "close", "volume", "dividend", "split"]
    assert rows["split"].max() > 1
    assert (tmp_path / "daily" / "ZDUO_A.csv").exists()
    growth = (rows["close"] + rows["dividend"]) * rows["split"] / rows["close"].shift()
    assert (growth - 1)[1:].to_list() == pytest.approx(demo.as_of().prices("ZSPL")["ret"][1:].to_list(), abs=1e-9)
    assert (
        "not empty"
        in command("export", "prices", "--format", "zipline", "--output", tmp_path, home=demo_home, expect=2).stderr
    )


@pytest.mark.parametrize("extract", ["factor_panel", "research.factor_panel", "earnings_spine"])
def test_a_query_that_takes_symbol_from_its_history_means_what_it_always_did(demo, extract):
    """ZNEW was ZOLD."""
    of_the_day = demo.sql(f"select count(*) from {extract} where symbol in ('ZOLD', 'ZNEW')").item()
    joined = f"select count(*) from {extract} join symbol_history using (security_id) where symbol = 'ZNEW'"
    assert demo.sql(joined).item() == of_the_day > demo.sql(f"from {extract} where symbol = 'ZNEW'").height
    with pytest.raises(pitdb.PitdbError, match="Ambiguous"):
        demo.sql(f"{joined} and available_at is null")
