"""Servers that behave as their users report: a first update is complete, or fails and names the cause."""

import json
import re
import threading
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest

from pitdb.crawl import client
from pitdb.crawl.access import accesses
from pitdb.crawl.crawler import Crawler
from pitdb.crawl.filers import new_filers
from pitdb.crawl.request import Request
from pitdb.demo import Reply
from pitdb.settings import ProviderSettings, Settings
from pitdb.sources.cboe.delayed_chain import delayed_chain
from pitdb.sources.sec.documents.endpoints import filing_header
from pitdb_tests import tiny
from pitdb_tests.crawl.rig import MARKET, NOW, SYMBOLS, crawl, entries, for_the_market, home_for, said

NOT_FOUND = Reply(b"<html>Not found", status=404)
ACCESS_DENIED = Reply(b'<?xml version="1.0"?><Error><Code>AccessDenied</Code></Error>', status=403)
FAILS = "/files/data/fails-deliver-data/"


def without_keys(home):
    with Crawler(home, keys={}, clock=lambda: NOW) as crawler:
        crawler.update(lambda tables: None)
        return crawler.report()


@pytest.fixture
def silence():
    """Holds a request until the test is over."""
    over = threading.Event()
    yield lambda request: over.wait() and NOT_FOUND
    over.set()


def test_fred_answers_a_librarys_name(tmp_path, server, providers, silence):
    server.respond = lambda request: (providers if "python-httpx/" in request.headers["user-agent"] else silence)(
        request
    )
    report = without_keys(home_for(tmp_path, server, {"fred": ["graph"]}))
    assert report.landed == len(server.requests) > 10


def test_a_silent_host_is_given_up_after_its_first_requests(tmp_path, server, silence, monkeypatch):
    monkeypatch.setattr(client, "SILENCE_SECONDS", 1)
    server.respond = silence
    report = without_keys(home_for(tmp_path, server, {"fred": ["graph"]}))
    assert "no reply from" in said(report, "failed")
    assert "not asked, because" in said(report, "failed")
    assert max(sum(each.url == one.url for each in server.requests) for one in server.requests) <= 2
    assert len(server.requests) <= 8


def test_with_a_key_rates_come_from_freds_api(tmp_path, server):
    crawl(home_for(tmp_path, server, {"fred": ["graph", "observations"]}))
    assert {request.host for request in server.requests} == {"api.stlouisfed.org"}


def test_fmps_free_plan_gives_its_last_five_actions(tmp_path, server, providers):
    unpaid = Reply(b"Premium Query Parameter: 'limit' must be between 0 and 5", status=402)
    server.respond = lambda request: unpaid if int(request.query["limit"]) > 5 else providers(request)
    home = home_for(tmp_path, server, {"fmp": ["splits", "dividends"]})
    assert "only part of it" in said(crawl(home), "cut short")
    assert [entry.params["limit"] for entry in entries(home)] == ["5"] * 2 * len(SYMBOLS)


@pytest.mark.parametrize(
    ("endpoint", "usual", "moved", "has_index_page"),
    [
        ("insider_data_set", "/structureddata/", "/datastandardsinnovation/", False),
        ("holdings_data_set", "/structureddata/", "/datastandardsinnovation/", False),
        ("holdings_data_set", "/structureddata/", "/unheard-of/", True),
        ("fails_to_deliver", FAILS, "/files/data/frequently-requested-foia-document-fails-deliver-data/", False),
        ("fails_to_deliver", FAILS, "/files/node/add/data_distribution/", False),
        ("fails_to_deliver", FAILS, "/files/data/other/", False),
        ("fails_to_deliver", ".zip", "_0.zip", False),
        ("fails_to_deliver", FAILS, "/files/unheard-of/", True),
    ],
)
def test_the_secs_moved_files_are_found(tmp_path, server, providers, endpoint, usual, moved, has_index_page):
    def respond(request):
        if "/data-research/" in request.path:
            links = (f'<a href="{url.partition("sec.gov")[2].replace(usual, moved)}">zip</a>' for url in expected)
            return Reply(f"<html>{''.join(links)}".encode()) if has_index_page else Reply(b"<html>", status=403)
        url = request.url.replace(moved, usual)
        return providers(replace(request, url=url)) if moved in request.url and url in expected else NOT_FOUND

    crawl(before := for_the_market(tmp_path / "before", server, {"sec": [endpoint]}, date(2024, 5, 1)))
    expected, server.respond = {entry.url for entry in entries(before)}, respond
    home = for_the_market(tmp_path / "after", server, {"sec": [endpoint]}, date(2024, 5, 1))
    assert crawl(home).failures == []
    assert {entry.url for entry in entries(home)} == {url.replace(usual, moved) for url in expected} != set()


@pytest.mark.parametrize(
    ("asking", "name", "reply"),
    [
        ({"sec": ["insider_data_set"]}, "2024q2", NOT_FOUND),
        ({"sec": ["holdings_data_set"]}, "31may2024", NOT_FOUND),
        ({"sec": ["fails_to_deliver"]}, "202406a", NOT_FOUND),
        ({"sec": ["quarterly_index"]}, "QTR2", ACCESS_DENIED),
        ({"finra": ["short_interest"]}, "20240614", ACCESS_DENIED),
    ],
)
def test_an_old_file_that_is_missing_is_a_failure(tmp_path, server, providers, asking, name, reply):
    server.respond = lambda request: reply if name in request.url else providers(request)
    report = crawl(for_the_market(tmp_path, server, asking, date(2024, 1, 1)))
    assert re.search(f"1 request, failed: it should exist.*{name}", said(report, "failed"))
    assert report.is_worth_promoting


def test_a_block_by_finra_is_not_taken_for_a_late_file(tmp_path, server):
    server.respond = lambda request: Reply(b"<html>Request blocked", status=403)
    assert "blocks this client" in said(crawl(home_for(tmp_path, server, {"finra": ["short_volume"]})), "failed")


def test_cboe_is_off_until_enabled_and_then_asked_at_its_new_host(tmp_path, server):
    plans = ({}, {"cboe": ProviderSettings(enabled=True)})
    assert [accesses(Settings(providers=plan))["cboe"].enabled for plan in plans] == [[], [delayed_chain]]
    server.respond = lambda request: ACCESS_DENIED
    with Crawler(home_for(tmp_path, server, {"cboe": ["delayed_chain"]}), clock=lambda: NOW) as crawler:
        crawler.fetch([Request.of(delayed_chain, {"symbol": "NONE"})])
        assert "lists no options" in said(crawler.report(), "not available")
    assert [request.host for request in server.requests] == ["cdn-api.cboe.com"]


def test_an_old_filings_header_comes_from_its_sgml_file(tmp_path, server):
    server.respond = lambda request: Reply(b"<SEC-HEADER>") if request.path.endswith(".hdr.sgml") else NOT_FOUND
    home = home_for(tmp_path, server, {"sec": ["filing_header"]})
    filing = {"cik": "7", "folder": "000000000709000001", "accession": "0000000007-09-000001"}
    with Crawler(home, clock=lambda: NOW) as crawler:
        crawler.fetch([Request.of(filing_header, filing)])
    assert [entry.url.rpartition("/")[2] for entry in entries(home)] == ["0000000007-09-000001.hdr.sgml"]


def test_a_notice_spelt_out_under_the_calendars_header_is_a_refusal(tmp_path, server):
    header = b"symbol,name,reportDate,fiscalDateEnding,estimate,currency,timeOfTheDay"
    server.respond = lambda request: Reply(header + b"\r\nI,n,f,o,r,m,a\r\n")
    home = home_for(tmp_path, server, {"alphavantage": ["earnings_calendar"]})
    assert "notice" in said(crawl(home), "failed")
    assert entries(home) == []


def test_fmps_pages_of_a_hundred_are_followed(tmp_path, server):
    def respond(request):
        page = int(request.query.get("page", 0))
        return Reply(json.dumps([{"symbol": SYMBOLS[0], "page": page}] * (100 if page < 2 else 7)).encode())

    server.respond = respond
    home = home_for(tmp_path, server, {"fmp": ["congress_trades", "price_targets"]}, SYMBOLS[:1], paid=True)
    crawl(home)
    last_pages = {entry.endpoint for entry in entries(home) if entry.params.get("page") == "2"}
    assert last_pages == {"congress_trades", "price_targets"}
    assert not any(request.query.get("page") == "3" for request in server.requests)


def test_each_morning_the_feed_is_read_back_to_the_evening_before(tmp_path, server):
    crawl(home := home_for(tmp_path, server, {"sec": ["company_tickers_exchange"]}))
    cik = MARKET.listed()[0].company.cik
    entry = f"<entry><title>8-K - A ({cik:010}) (Filer)</title><updated>2024-10-30T17:50:00-04:00</updated></entry>"
    server.respond = lambda request: Reply(f"<feed>{entry}</feed>".encode())
    with Crawler(home, clock=lambda: datetime(2024, 10, 31, 10, 30, tzinfo=UTC)) as crawler:
        filers, read_until = new_filers(crawler, datetime(2024, 10, 31, 1, tzinfo=UTC))
        assert (filers, new_filers(crawler, read_until)[0]) == ([cik], [])


def test_the_profile_of_a_home_listing_keeps_the_symbol_asked_and_no_foreign_figure(tmp_path, server):
    profile = {"ticker": "2330.TW", "currency": "TWD", "finnhubIndustry": "Chips", "marketCapitalization": 5}
    server.respond = lambda request: Reply(json.dumps(profile).encode())
    crawl(home := home_for(tmp_path, server, {"finnhub": ["profile"]}, ["TSM"]))
    assert tiny.build_only(home, "company_profiles")["symbol"].to_list() == ["TSM"]
    assert tiny.build_only(home, "company_metrics").is_empty()
