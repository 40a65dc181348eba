"""What Tiingo and Massive are asked for, and how a market is shared out among the providers."""

import json
from datetime import date
from urllib.parse import urlsplit

import polars as pl
import pytest

from pitdb.crawl.access import accesses
from pitdb.crawl.assignment import endpoints_for_the_market
from pitdb.crawl.crawler import Crawler
from pitdb.crawl.planning import plan
from pitdb.demo import Reply
from pitdb.settings import ProviderSettings, Settings
from pitdb.store.home import Home
from pitdb_tests import tiny
from pitdb_tests.crawl.rig import CONTACT, KEY, KEYS, NOW, crawl, entries, for_the_market, home_for, said


def as_json(body, status=200):
    return Reply(json.dumps(body).encode(), status=status)


def tiingo_bars(request):
    days = [("2024-10-29", 40, 0, 1), ("2024-10-30", 10, 0.5, 4)]
    return as_json([dict(zip(("date", "close", "divCash", "splitFactor"), day, strict=True)) for day in days])


def test_tiingo_gives_traded_bars_and_actions_from_1960(tmp_path, server):
    server.respond = tiingo_bars
    crawl(home := home_for(tmp_path, server, {"tiingo": ["prices"]}, ["BRK.B"]))
    [request] = server.requests
    assert request.url.endswith("/BRK-B/prices?startDate=1960-01-01")
    assert request.headers["authorization"] == f"Token {KEY}"
    assert tiny.build_only(home, "daily_returns")["ret"].to_list() == [None, pytest.approx(0.05)]


def test_tiingo_is_asked_for_no_more_symbols_than_a_month_allows(tmp_path, server):
    home = home_for(tmp_path, server, {"tiingo": ["prices"]}, [f"Z{number}" for number in range(502)])
    with Crawler(home, keys=KEYS, clock=lambda: NOW) as crawler:
        planned = plan(crawler)
    assert planned.rows["requests"].to_list() == [500]
    assert "so not Z500, Z501" in said(planned, "left out")


def test_tiingos_monthly_cap_is_no_data(tmp_path, server):
    server.respond = lambda request: as_json({"detail": "You have run over your 500 symbol look up for this month."})
    home = home_for(tmp_path, server, {"tiingo": ["prices"]})
    assert "monthly limit" in said(crawl(home), "failed")
    assert entries(home) == []


def test_massive_gives_a_market_day_in_one_request(tmp_path, server):
    def respond(request):
        closes_at = pl.select(pl.lit(request.path[-10:] + " 20:00").str.to_datetime().dt.epoch("ms")).item()
        bars = [{"T": symbol, "c": 5, "v": 1.5e3, "t": closes_at} for symbol in ("AA", "BB")]
        return as_json({"queryCount": 2, "resultsCount": 2, "adjusted": False, "results": bars})

    server.respond = respond
    crawl(home := for_the_market(tmp_path, server, {"massive": ["market_day"]}, date(2024, 10, 25)))
    assert {request.query["adjusted"] for request in server.requests} == {"false"}
    days = tiny.build_only(home, "prices").group_by("date").agg(pl.sum("close")).sort("date")
    assert days.rows() == [(date(2024, 10, day), 10) for day in (25, 28, 29)]


def test_massives_next_page_takes_the_key_to_no_other_host(tmp_path, server):
    def respond(request):
        more = {} if "cursor" in request.query else {"next_url": "https://elsewhere.example/v3/splits?cursor=two"}
        day = "2024-01-03" if more else "2023-01-03"
        return as_json({"results": [{"ticker": "AA", "execution_date": day, "split_from": 1, "split_to": 2}], **more})

    server.respond = respond
    crawl(home := for_the_market(tmp_path, server, {"massive": ["splits"]}, date(2024, 10, 25)))
    assert [urlsplit(entry.url).netloc for entry in entries(home)] == ["api.massive.com"] * 2
    assert [request.headers["authorization"] for request in server.requests] == [f"Bearer {KEY}"] * 2


@pytest.mark.parametrize(("paid", "expected"), [((), set()), (("fmp",), {"fmp"}), (("fmp", "tiingo"), {"tiingo"})])
def test_one_paid_provider_is_asked_for_each_stocks_prices_and_no_free_one(paid, expected):
    settings = Settings(providers={name: ProviderSettings(paid=True) for name in paid})
    asked = endpoints_for_the_market(accesses(settings, KEYS).values())
    by_stock = [each for each in asked if each.yields and each.yields[0].name == "bars" and not each.crawl.in_bulk]
    assert {endpoint.provider.name for endpoint in by_stock} == expected


def first_plan(path, **settings):
    Home(path).save_settings(Settings(sec_contact=CONTACT, watchlist=("AAPL",), **settings))
    with Crawler(Home(path), keys=KEYS, clock=lambda: NOW) as crawler:
        return plan(crawler).rows


def test_a_first_plan_lists_the_watchlists_own_requests(tmp_path):
    own = first_plan(tmp_path).filter(about="AAPL")
    assert {("sec", "companyfacts"), ("sec", "submissions"), ("alpaca", "bars")} <= set(
        own["source", "endpoint"].rows()
    )


def test_the_market_on_every_free_key_takes_a_day_and_weighs_what_its_zips_do(tmp_path):
    rows = first_plan(tmp_path, universe="market")
    assert (rows["done_on_day"].max(), rows["requests"].sum() < 30_000) == (1, True)
    assert rows.filter(endpoint="companyfacts_zip")["seconds"].item() > 60
