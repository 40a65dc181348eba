"""The whole simulated market with only an Alpaca key, against the truth."""

from datetime import date

import msgspec
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import pitdb
from pitdb.crawl.access import accesses
from pitdb.crawl.crawler import Crawler
from pitdb.demo import LoopbackServer, Providers, Size, simulate
from pitdb.release.promotion import promote
from pitdb.settings import ProviderSettings, Settings
from pitdb.store.home import Home
from pitdb_tests import tiny
from pitdb_tests.crawl.rig import CONTACT

pytestmark = pytest.mark.xdist_group("free_market")

KEYS = {"APCA_API_KEY_ID": "the-key-id-1234", "APCA_API_SECRET_KEY": "the-secret-5678"}
MARKET = simulate(Size(companies=10, first_year=2021))


def update(home, market):
    with Crawler(home, keys=KEYS, clock=lambda: market.now) as crawler:
        crawler.update(lambda tables: [tiny.build_only(home, table.name) for table in tables])
        assert crawler.report().failures == []
    tiny.build(home)
    promote(home)
    return pitdb.connect(home.path)


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """After a first update and the next day's."""
    home, providers = Home(tmp_path_factory.mktemp("free")), Providers(MARKET.as_of(MARKET.trading_days[-2]))
    plans = {name: ProviderSettings(per_minute=0) for name in accesses(Settings(), {})}
    plans["finra"] = msgspec.structs.replace(plans["finra"], since=MARKET.trading_days[-5])
    with LoopbackServer(providers) as server:
        settings = {"universe": "market", "since": date(2021, 1, 1), "base_url": server.url, "providers": plans}
        home.save_settings(Settings(sec_contact=CONTACT, **settings))
        update(home, providers.market)
        first = len(server.requests)
        providers.advance()
        return home, update(home, providers.market), server.requests[:first], server.requests[first:]


@pytest.fixture(scope="module")
def db(crawled):
    return crawled[1]


@pytest.fixture(scope="module")
def ids(db):
    stocks = MARKET.securities()
    days = stocks["last_trade_date"].fill_null(MARKET.today)
    found = [db.resolve(symbol, on=day) for symbol, day in zip(stocks["symbol"], days, strict=True)]
    return stocks.select("cusip", "case", "is_primary", security_id=pl.Series(found))


def same(db, table, truth, ids, *columns):
    expected = truth.join(ids, on="cusip").select(columns).sort(columns)
    ours = db.history(table).drop_nulls(columns).select(columns).sort(columns).collect()
    assert_frame_equal(ours, expected, check_dtypes=False, abs_tol=1e-6)


def test_the_dead_and_both_holders_of_a_recycled_ticker_have_their_own_prices(db, ids):
    assert {"bankruptcy", "acquisition", "recycled_from", "recycled_to"} <= set(ids["case"])
    assert ids["security_id"].is_unique().all()
    same(db, "prices", MARKET.table("bars"), ids, "security_id", "date", "close", "volume")


def test_actions_from_before_the_list_come_from_the_adjusted_bars(db, ids):
    same(db, "corporate_actions", MARKET.table("actions"), ids, "security_id", "ex_date", "kind", "value")
    endpoints = db.sql("select endpoint, kind from corporate_actions join manifest on sha256 = raw_sha256")
    assert {("adjusted_twins", "split"), ("adjusted_twins", "dividend"), ("corporate_actions", "dividend")} <= set(
        endpoints.rows()
    )


def test_returns_equal_the_truth_and_count_dividends(db, ids):
    truth = MARKET.table("bars").filter(pl.col("date") > pl.min("date").over("cusip"))
    same(db, "daily_returns", truth, ids, "security_id", "date", "ret")
    assert set(db.history("daily_returns").collect()["ret_status"]) == {"total", "first_day"}


def test_every_company_has_market_equity_and_valuation_ratios(db, ids):
    filled = db.history("factor_panel").drop_nulls(["market_equity", "be_me", "sale_me"]).collect()
    assert set(filled["security_id"]) == set(ids.filter("is_primary")["security_id"])


def test_the_next_day_asks_once_for_the_last_days_of_the_living(crawled):
    [bars] = [request.query for request in crawled[3] if request.path == "/v2/stocks/bars"]
    assert bars["symbols"].split(",") == sorted(stock.symbol_on(MARKET.today) for stock in MARKET.listed())
    assert bars["start"] >= str(MARKET.trading_days[-10])
    assert "end" not in bars


def test_both_parts_of_the_key_go_to_alpaca_alone_and_are_never_stored(crawled):
    home, _, requests, _ = crawled
    for request in requests:
        sent = set(KEYS.values()) & set(request.headers.values())
        assert sent == (set(KEYS.values()) if request.host == "data.alpaca.markets" else set())
    stored = b"".join(path.read_bytes() for path in home.path.rglob("*") if path.is_file())
    assert not any(part.encode() in stored for part in KEYS.values())
