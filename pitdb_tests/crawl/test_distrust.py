"""A refusal is never data, and a key goes nowhere but to its provider."""

import logging

import pytest

from pitdb.crawl import client
from pitdb.demo import Faults, Reply
from pitdb_tests.crawl.rig import CONTACT, KEY, SYMBOLS, body_of, crawl, entries, home_for, said

SPLITS = {"alphavantage": ["splits"]}
TICKERS = {"sec": ["company_tickers_exchange"]}
NOT_YET = b'<?xml version="1.0" encoding="UTF-8"?>\n<Error><Code>AccessDenied</Code></Error>'


@pytest.mark.parametrize(
    ("asking", "reply", "reason", "words"),
    [
        (SPLITS, Reply(b'{"Note": "5 calls per minute"}'), "failed", "fewer calls"),
        (SPLITS, Reply(b'{"Information": "25 requests per day"}'), "failed", "daily limit"),
        (SPLITS, Reply(b'{"Information": "This is a premium endpoint"}'), "not paid for", "paid"),
        (SPLITS, Reply(b'{"Error Message": "Invalid API call."}'), "not available", "does not know"),
        (SPLITS, Reply(b"<!DOCTYPE html><title>Hotel wi-fi</title>"), "failed", "web page"),
        (SPLITS, Reply(b""), "failed", "empty"),
        (SPLITS, Reply(b"oops", status=500), "failed", "HTTP 500"),
        (TICKERS, Reply(b"<html>Undeclared Automated Tool", status=403), "failed", "pitdb init"),
        (TICKERS, Reply(b"<html>Request Rate Threshold Exceeded"), "failed", "no requests until"),
        (TICKERS, Reply(b'{"fields": ["cik", "name"], "data": [[1, '), "failed", "expected layout"),
        ({"finra": ["short_volume"]}, Reply(NOT_YET, status=403), "not available", "publish"),
        ({"fmp": ["splits"]}, Reply(b"Premium Query Parameter", status=402), "not paid for", "fmp splits"),
    ],
)
def test_a_refusal_is_named_and_never_archived(tmp_path, server, asking, reply, reason, words):
    server.respond = lambda request: reply
    home = home_for(tmp_path, server, asking, SYMBOLS[:1])
    report = crawl(home)
    assert words in said(report, reason)
    assert home.storage.keys("raw") == []
    assert not report.is_worth_promoting


def test_a_block_by_the_sec_is_not_prolonged_by_the_next_crawl(tmp_path, server):
    server.respond = lambda request: Reply(b"<html>Request Rate Threshold Exceeded", status=403)
    home = home_for(tmp_path, server, TICKERS)
    crawl(home)
    assert "no requests until" in said(crawl(home), "failed")
    assert len(server.requests) == 1


def test_an_echoed_key_reaches_no_file_log_or_report(tmp_path, server, providers, caplog):
    caplog.set_level(logging.DEBUG)
    providers.faults = Faults(daily_quota=1)
    echo = Reply(f'[{{"symbol": "X", "note": "{KEY}"}}]'.encode())
    server.respond = lambda request: echo if "modeling" in request.host else providers(request)
    home = home_for(tmp_path, server, {**SPLITS, "fmp": ["splits"]})
    report = crawl(home)

    assert all(KEY in (each.query.get("apikey"), each.headers.get("apikey")) for each in server.requests)
    assert "daily limit" in said(report, "failed")
    bodies = b"".join(body_of(home, each) for each in entries(home))
    files = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"REDACTED" in bodies
    assert KEY.encode() not in bodies + files + f"{report}{caplog.text}".encode()


def test_only_the_sec_is_told_who_is_asking(tmp_path, server):
    crawl(home_for(tmp_path, server, {**SPLITS, **TICKERS}))
    assert {each.host for each in server.requests if CONTACT in each.headers["user-agent"]} == {"www.sec.gov"}


@pytest.mark.parametrize(
    ("asking", "location", "is_followed"),
    [(TICKERS, "/moved", True), (TICKERS, "https://finnhub.io/moved", False), ({"fmp": ["splits"]}, "/moved", False)],
)
def test_only_a_keyless_request_is_redirected_and_only_on_its_host(
    tmp_path, server, providers, asking, location, is_followed
):
    def respond(request):
        if request.path == "/moved":
            return providers(server.requests[0])
        return Reply(b"", status=302, headers={"Location": location})

    server.respond = respond
    report = crawl(home_for(tmp_path, server, asking, SYMBOLS[:1]))
    assert (len(server.requests), report.landed) == ((2, 1) if is_followed else (1, 0))


def test_a_reply_past_the_limit_is_dropped(tmp_path, server, monkeypatch):
    monkeypatch.setattr(client, "MAX_KEYED_REPLY_BYTES", 10_000)
    server.respond = lambda request: Reply(b"[" + b" " * 20_000 + b"]")
    home = home_for(tmp_path, server, {"fmp": ["splits"]})
    assert "limit of size" in said(crawl(home), "failed")
    assert entries(home) == []
