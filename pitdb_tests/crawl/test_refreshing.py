"""What is asked for again, how much of it, and what counts as news."""

import json
import shutil
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from pitdb.crawl.request import Past, Request, State, crawl_of, is_due
from pitdb.demo import Faults, Reply
from pitdb.sources.crawling import DAILY, WEEKLY, Crawl
from pitdb.sources.registry import endpoint_named, endpoints
from pitdb_tests.crawl.rig import FILINGS, MARKET, NOW, SYMBOLS, body_of, crawl, entries, home_for, said

FMP_PRICES = {"fmp": ["prices_as_traded"]}
TRUE_DAYS = {str(day) for day in MARKET.table("bars", MARKET.listed()[0])["date"]}


def days_in(home):
    return {row["date"] for entry in entries(home) for row in json.loads(body_of(home, entry))}


def at(day, hour):
    return datetime(2024, 7, day, tzinfo=UTC) + timedelta(hours=hour + 4)  # New York's summer time


@pytest.mark.parametrize(
    ("refresh", "state", "asked", "tried", "now", "due"),
    [
        (DAILY, State.LANDED, at(1, 9), at(1, 9), at(1, 17), False),
        (DAILY, State.LANDED, at(1, 17), at(1, 17), at(1, 18.5), True),
        (DAILY, State.LANDED, at(1, 19), at(1, 19), at(2, 9), False),
        (DAILY, State.LANDED, at(1, 19), at(1, 19), at(2, 18.5), True),
        (WEEKLY, State.LANDED, at(1, 19), at(1, 19), at(7, 19), False),
        (None, State.LANDED, at(1, 19), at(1, 19), at(30, 19), False),
        (None, State.FAILED, at(1, 19), at(1, 19), at(1, 19), True),
        (None, State.ABSENT, at(1, 19), at(1, 19), at(2, 19), True),
        (None, State.ABSENT, at(1, 19), at(21, 19), at(23, 19), False),
    ],
)
def test_when_a_request_is_due(refresh, state, asked, tried, now, due):
    request = Request(replace(endpoint_named("fmp", "splits"), crawl=Crawl(None, refresh=refresh)), "")
    assert is_due(request, Past(state, asked.timestamp(), tried.timestamp()), now) is due


def test_a_request_is_in_the_providers_spelling_and_has_the_parameters_of_an_import():
    request = Request.of(endpoint_named("alphavantage", "daily"), {"symbol": "BRK.B", "outputsize": "a&b"})
    assert request.url.endswith("?function=TIME_SERIES_DAILY&symbol=BRK-B&outputsize=a%26b")
    assert request.params == {"function": "TIME_SERIES_DAILY", "symbol": "BRK-B", "outputsize": "a&b"}


def test_every_request_of_the_demo_would_be_imported_under_the_same_endpoint(demo):
    for source, name, url in demo.history("manifest").select("source", "endpoint", "url").collect().iter_rows():
        assert crawl_of(endpoints()[source, name])
        assert endpoints()[source, name].params_in(url) is not None


def test_the_same_bytes_are_news_only_where_their_day_is_the_evidence(tmp_path, server):
    home = home_for(tmp_path, server, {"sec": FILINGS, "alphavantage": ["splits"]})
    first = crawl(home)
    assert (crawl(home).landed, crawl(home, again=True).new_files) == (0, 0)
    assert crawl(home, NOW + timedelta(hours=0.5), again=True).new_files == 0
    crawl(home, NOW + WEEKLY)
    later = [each.endpoint for each in entries(home) if each.captured_at > NOW]
    assert sorted(later) == ["company_tickers_exchange", *["splits"] * len(SYMBOLS)]
    assert len(entries(home)) == first.new_files + len(later)


def test_a_lost_queue_is_made_again_from_the_manifest(tmp_path, server):
    home = home_for(tmp_path, server, {"finra": ["short_volume"]})
    assert crawl(home).landed
    shutil.rmtree(home.path / "crawl")
    assert crawl(home, NOW + timedelta(minutes=1)).landed == 0


def test_a_capped_history_is_walked_back_once_and_then_only_topped_up(tmp_path, server, providers):
    home = home_for(tmp_path, server, FMP_PRICES, SYMBOLS[:1])
    crawl(home)
    assert days_in(home) == TRUE_DAYS
    assert len(TRUE_DAYS) > 2 * MARKET.size.price_cap

    server.requests.clear()
    providers.advance()
    crawl(home, NOW + DAILY)
    assert [each.query["from"] for each in server.requests] == ["2024-10-23"]
    assert days_in(home) == TRUE_DAYS | {"2024-10-31"}


def test_days_lost_at_the_end_of_a_window_are_asked_for(tmp_path, server, providers):
    def careless(request):
        rows = json.loads(providers(request).body)
        return Reply(json.dumps(rows[5:] if "to" in request.query and len(rows) > 20 else rows).encode())

    server.respond = careless
    home = home_for(tmp_path, server, FMP_PRICES, SYMBOLS[:1])
    crawl(home)
    assert days_in(home) == TRUE_DAYS


def test_a_provider_that_ignores_the_window_is_not_asked_for_ever(tmp_path, server, providers):
    server.respond = lambda request: providers(server.requests[0])
    home = home_for(tmp_path, server, FMP_PRICES, SYMBOLS[:1])
    assert "repeated a page" in said(crawl(home), "cut short")
    assert (len(server.requests), len(entries(home))) == (2, 1)


def test_a_failed_page_is_taken_up_by_the_next_crawl(tmp_path, server, providers):
    providers.faults = Faults(broken=("to=",))
    home = home_for(tmp_path, server, FMP_PRICES, SYMBOLS[:1])
    assert crawl(home).failures
    providers.faults = Faults()
    assert not crawl(home).failures
    assert days_in(home) == TRUE_DAYS


def test_a_free_plan_gets_what_it_can_and_a_later_paid_one_the_rest(tmp_path, server, providers):
    providers.faults = Faults(unpaid=("outputsize=full",))
    home = home_for(tmp_path, server, {"alphavantage": ["daily"]})
    assert "the free plan gives only part" in said(crawl(home), "cut short")
    providers.faults = Faults()
    assert not said(crawl(home, NOW + DAILY), "cut short")
    crawl(home, NOW + 2 * DAILY)
    sizes = [(each.captured_at, each.params["outputsize"]) for each in entries(home) if SYMBOLS[0] in each.url]
    assert [size for _, size in sorted(sizes)] == ["compact", "full", "compact"]


def test_what_is_no_longer_wanted_is_not_fetched(tmp_path, server, providers):
    providers.faults = Faults(broken=("shvol",))
    crawl(home_for(tmp_path, server, {"finra": ["short_volume"]}))
    server.requests.clear()
    assert not crawl(home_for(tmp_path, server, {"finra": ["short_volume"]}, since=date(2030, 1, 1))).failures
    assert server.requests == []


@pytest.mark.parametrize("price", [0, -1])
def test_a_quote_run_fails_if_a_watched_symbol_has_no_positive_price(tmp_path, server, providers, price):
    quote = Reply(json.dumps({"c": price, "h": 0, "l": 0, "o": 0, "pc": 0, "t": 1730318400 * -price}).encode())
    server.respond = lambda request: quote if request.query["symbol"] == SYMBOLS[0] else providers(request)
    home = home_for(tmp_path, server, {"finnhub": ["quote"]})
    assert said(crawl(home), "failed") == f"finnhub quote: failed: no quote for {SYMBOLS[0]}"
    assert len(entries(home)) == len(SYMBOLS) - 1
