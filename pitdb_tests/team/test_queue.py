"""Crawlers with homes of their own, which share a bucket and the queue in PostgreSQL."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise
from types import SimpleNamespace

import msgspec
import pytest

from pitdb.crawl import pace
from pitdb.crawl.access import accesses
from pitdb.crawl.database import CrawlStore
from pitdb.demo import LoopbackServer, Providers
from pitdb.store.home import Home
from pitdb_tests.crawl.rig import MARKET, crawl, entries, home_for
from pitdb_tests.forks import Running, die
from pitdb_tests.team.comparing import one

SYMBOLS = [f"Z{number}" for number in range(30)]


@pytest.fixture
def server():
    with LoopbackServer(Providers(MARKET)) as running:
        yield running


@pytest.fixture
def homes(tmp_path, server, bucket, database):
    made = [home_for(tmp_path / name, server, {"fmp": ["splits"]}, SYMBOLS) for name in ("one", "two")]
    for home in made:
        home.save_settings(msgspec.structs.replace(home.settings, storage=bucket))
    return made


def crawl_and_die(path):
    home = Home(path)
    home.storage.put_once = lambda key, content: die()
    crawl(home)


def test_two_crawlers_share_the_queue_and_fetch_nothing_twice(homes, server, database):
    start = threading.Barrier(2)
    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(lambda home: (start.wait(), crawl(home))[1], homes))
    assert sum(each.landed for each in reports) == len(server.requests) == len(entries(homes[0])) == len(SYMBOLS)
    assert one(database, "select count(*) from crawl.crawl_requests") == len(SYMBOLS)
    assert not (homes[0].path / "crawl").exists()


def test_a_dead_crawlers_requests_are_taken_over(homes, database):
    Running(crawl_and_die, homes[0].path).finish(expect=-9)
    assert database.execute("update crawl.crawl_requests set lease_until = 0 where state = 'claimed'").rowcount
    assert not crawl(homes[1]).failures
    assert sorted(each.params["symbol"] for each in entries(homes[1])) == sorted(SYMBOLS)


def test_two_crawlers_share_one_rate_limit(tmp_path, server, database, monkeypatch):
    moments = [1_700_000_000.0]
    clock = SimpleNamespace(time=lambda: moments[-1], wait=lambda seconds: moments.append(moments[-1] + seconds))
    monkeypatch.setattr(pace, "time", clock)
    homes = [home_for(tmp_path / name, server, {}, per_minute=600) for name in ("one", "two")]
    with closing(CrawlStore(homes[0])) as first, closing(CrawlStore(homes[1])) as second:
        for each in [pace.Pace(shared, accesses(homes[0].settings)["sec"], clock) for shared in (first, second)] * 5:
            each.wait_for_turn()
    assert len(moments) == 11
    assert all(later - earlier > 0.1 for earlier, later in pairwise(moments[1:]))
