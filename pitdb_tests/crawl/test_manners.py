import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from datetime import timedelta
from itertools import pairwise
from types import SimpleNamespace

import msgspec
import pytest
from filelock import FileLock

from pitdb.crawl import pace
from pitdb.crawl.access import accesses
from pitdb.crawl.database import CrawlStore
from pitdb.crawl.fetcher import Fetcher
from pitdb.demo import Faults, Reply
from pitdb.errors import UsageError
from pitdb.settings import ProviderSettings, Settings
from pitdb.store.home import Home
from pitdb_tests.crawl.rig import FILINGS, KEYS, NOW, SYMBOLS, crawl, entries, home_for, said

MANY = [f"Z{number}" for number in range(40)]


class Clock:
    """Time that passes only while someone waits."""

    def __init__(self):
        self.now = 1_700_000_000.0

    def wait(self, seconds):
        self.now += seconds


@pytest.fixture
def two_paces(tmp_path, server, monkeypatch):
    """As two processes would have them: they share only the database's file."""
    clock, home = Clock(), home_for(tmp_path, server, {}, per_minute=600)
    monkeypatch.setattr(pace, "time", SimpleNamespace(time=lambda: clock.now))
    with closing(CrawlStore(home)) as one, closing(CrawlStore(home)) as other:
        yield clock, [pace.Pace(each, accesses(home.settings)["sec"], clock) for each in (one, other)]


def test_two_crawlers_together_come_close_to_the_limit_and_stay_under_it(two_paces):
    clock, paces = two_paces
    moments = []
    for each in paces * 20:
        each.wait_for_turn()
        moments.append(clock.now)
    assert all(0.1 < later - earlier < 0.1 / 0.95 for earlier, later in pairwise(moments))


def test_a_pause_holds_for_the_other_crawler(two_paces):
    clock, (one, other) = two_paces
    before = clock.now
    one.pause(30)
    other.wait_for_turn()
    assert clock.now - before == pytest.approx(30, abs=0.01)


def test_the_quota_holds_across_runs_and_goes_to_the_first_in_rank(tmp_path, server, monkeypatch):
    def late_for_splits(fetcher, request, fetch=Fetcher.fetch):
        time.sleep(0.1 if request.endpoint.name == "splits" else 0)
        return fetch(fetcher, request)

    monkeypatch.setattr(Fetcher, "fetch", late_for_splits)
    home = home_for(tmp_path, server, {"alphavantage": ["earnings", "splits"]}, per_day=len(SYMBOLS))
    report = crawl(home)
    crawl(home)
    assert [each.query["function"] for each in server.requests] == ["SPLITS"] * len(SYMBOLS)
    assert f"earnings: {len(SYMBOLS)} requests, cut short: the day's" in said(report, "cut short")
    assert report.is_worth_promoting
    assert not report.failures


def test_a_throttled_request_is_repeated_until_it_lands(tmp_path, server, providers):
    providers.faults = Faults(throttle=0.3, refuse=0.2, retry_after=0)
    home = home_for(tmp_path, server, {"alphavantage": ["splits", "dividends", "earnings"]})
    assert not crawl(home).failures
    assert len(entries(home)) == 3 * len(SYMBOLS) < len(server.requests)


@pytest.mark.parametrize("retry_after", ["3600", "Fri, 01 Jan 2100 00:00:00 GMT"])
def test_a_long_retry_after_ends_the_run_for_that_provider(tmp_path, server, retry_after):
    server.respond = lambda request: Reply(b"slow down", status=429, headers={"Retry-After": retry_after})
    report = crawl(home_for(tmp_path, server, {"fmp": ["splits"]}, SYMBOLS[:1]))
    assert "no requests until" in said(report, "failed")
    assert len(server.requests) == 1


def test_a_broken_endpoint_is_left_alone_while_the_others_go_on(tmp_path, server, providers):
    providers.faults = Faults(broken=("SPLITS",))
    home = home_for(tmp_path, server, {"alphavantage": ["splits", "earnings"]}, [*SYMBOLS, *MANY])
    assert "kept failing" in said(crawl(home), "failed")
    assert sum("SPLITS" in each.url for each in server.requests) < len(MANY)
    assert [each.endpoint for each in entries(home)] == ["earnings"] * len(SYMBOLS)


def test_a_provider_that_is_down_is_left_alone(tmp_path, server, providers):
    providers.faults = Faults(broken=("alphavantage",))
    asking = {"alphavantage": [each.name for each in accesses(Settings())["alphavantage"].endpoints]}
    report = crawl(home_for(tmp_path, server, {**asking, "fmp": ["splits"]}))
    assert "it kept failing" in said(report, "failed")
    assert report.is_worth_promoting


def test_two_crawlers_share_one_queue_and_fetch_nothing_twice(tmp_path, server):
    home, start = home_for(tmp_path, server, {"fmp": ["splits"]}, MANY), threading.Barrier(2)
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(lambda later: (start.wait(), crawl(home, NOW + later))[1], [timedelta(0)] * 2))
    assert sum(each.landed for each in reports) == len(server.requests) == len(entries(home)) == len(MANY)


def test_a_crawler_waits_for_another_that_is_making_the_queue(tmp_path):
    (folder := tmp_path / "crawl").mkdir()
    with ThreadPoolExecutor(1) as pool:
        with FileLock(folder / "queue.lock"), closing(sqlite3.connect(folder / "queue.sqlite")) as other:
            other.execute("BEGIN IMMEDIATE")
            opening = pool.submit(CrawlStore, Home(tmp_path))
            wait([opening], timeout=0.3)
        with closing(opening.result()) as store, store.transaction() as connection:
            assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_one_host_can_be_served_from_elsewhere(tmp_path, server):
    home = home_for(tmp_path, server, {"sec": FILINGS[:1]})
    home.settings = msgspec.structs.replace(
        home.settings, base_url=f"{server.url}/nowhere", base_urls={"www.sec.gov": server.local("https://www.sec.gov/")}
    )
    crawl(home)
    assert [each.url for each in entries(home)] == ["https://www.sec.gov/files/company_tickers_exchange.json"]


def test_a_paid_plan_lifts_the_free_quota_and_unlocks_endpoints():
    free, paid = (
        accesses(Settings(providers={"alphavantage": ProviderSettings(paid=paid)}), KEYS)["alphavantage"]
        for paid in (False, True)
    )
    assert (free.per_day, paid.per_day) == (25, 0)
    assert set(free.enabled) < set(paid.enabled)


@pytest.mark.parametrize(
    ("plans", "hint"),
    [({"fpm": ProviderSettings()}, "'fmp'"), ({"fmp": ProviderSettings(skip=("split",))}, "'splits'")],
)
def test_a_misspelt_setting_is_refused(plans, hint):
    with pytest.raises(UsageError, match=f"Did you mean {hint}"):
        accesses(Settings(providers=plans))
