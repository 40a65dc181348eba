"""A request is not finished by a reply that does not parse, or by one from the future."""

import os
import time
from datetime import date, timedelta

from pitdb.crawl.crawler import Crawler
from pitdb.crawl.planning import plan
from pitdb.datasets.short_selling import SHORT_SALES
from pitdb.demo import Reply
from pitdb.engine.workspace import Workspace
from pitdb_tests import tiny
from pitdb_tests.crawl.rig import KEYS, NOW, SYMBOLS, crawl, entries, home_for, said

FAST_BY = timedelta(days=400)


def planned(home):
    with Crawler(home, keys=KEYS, clock=lambda: NOW) as crawler:
        return plan(crawler)


def test_a_file_that_arrives_cut_short_is_named_by_the_plan_and_fetched_again(tmp_path, server, providers):
    home = home_for(tmp_path, server, {"finra": ["short_volume"]}, since=date(2024, 10, 29))
    server.respond = lambda request: Reply(providers(request).body[:-20])
    crawl(home)
    tiny.parse_all(home)
    assert "1 request, unreadable: it is cut short" in said(planned(home), "unreadable")

    server.respond = providers
    assert crawl(home).new_files == 1
    tiny.parse_all(home)
    assert Workspace(home).parsed.rows_by_file(SHORT_SALES)
    assert (said(planned(home), "unreadable"), crawl(home).landed) == ("", 0)


def test_a_crawl_under_a_fast_clock_is_named_and_due_again(tmp_path, server, monkeypatch, caplog):
    home = home_for(tmp_path, server, {"alphavantage": ["daily"]}, SYMBOLS[:1], per_minute=6000)
    with monkeypatch.context() as fast:
        fast.setattr(time, "time", lambda true_time=time.time: true_time() + FAST_BY.total_seconds())
        crawl(home, NOW + FAST_BY)
    assert "a clock that said 2025-12-05" in said(planned(home), "from the future")
    assert caplog.text.count("dated in the future") == 1
    assert crawl(home).landed == 1
    assert sorted(entry.captured_at for entry in entries(home)) == [NOW, NOW + FAST_BY]


def test_a_damaged_queue_is_made_again_and_nothing_is_fetched_twice(tmp_path, server, caplog):
    home = home_for(tmp_path, server, {"alphavantage": ["splits"]})
    assert crawl(home).landed == len(SYMBOLS)
    os.truncate(queue := tmp_path / "crawl/queue.sqlite", queue.stat().st_size // 2)
    assert crawl(home).landed == 0
    assert caplog.text.count("made again") == 1
