"""The crawl is killed, with no chance to clean up, at each point where something could be lost or doubled."""

import subprocess
import sys
from collections import Counter

import pytest

from pitdb.crawl.lane import WORKERS_PER_LANE
from pitdb.store.verify import verify_archive
from pitdb_tests.crawl.rig import FILINGS, crawl, entries, home_for
from pitdb_tests.support import ROOT

DOOMED = """
import itertools, os, pkgutil, signal, sys
from pitdb.crawl.crawler import Crawler
from pitdb.store.home import Home
from datetime import datetime

path, owner, method, call, now = sys.argv[1:]
owner, calls = pkgutil.resolve_name(owner), itertools.count(1)
real = getattr(owner, method)

def dying(*arguments):
    result = real(*arguments)
    if next(calls) == int(call):
        os.kill(os.getpid(), signal.SIGKILL)
    return result

setattr(owner, method, dying)
with Crawler(Home(path), clock=lambda: datetime.fromisoformat(now)) as crawler:
    crawler.queue.lease_seconds = 1.5
    crawler.update(lambda tables: None)
"""


@pytest.mark.parametrize(
    ("owner", "method", "call", "most_repeated"),
    [
        ("pitdb.crawl.client:Client", "get", 7, WORKERS_PER_LANE),
        ("pitdb.store.archive:Archive", "store", 8, WORKERS_PER_LANE),
        ("pitdb.crawl.queue:Queue", "settle", 9, WORKERS_PER_LANE - 1),
        ("pitdb.store.archive:Archive", "record", 2, 0),
    ],
)
def test_a_killed_crawl_resumes_and_repeats_only_what_was_in_flight(
    tmp_path, server, owner, method, call, most_repeated
):
    whole = home_for(tmp_path / "whole", server, {"sec": FILINGS})
    crawl(whole)
    server.requests.clear()

    home = home_for(tmp_path / "killed", server, {"sec": FILINGS})
    command = [
        sys.executable,
        "-c",
        DOOMED,
        home.path,
        owner,
        method,
        str(call),
        entries(whole)[0].captured_at.isoformat(),
    ]
    assert subprocess.run(command, cwd=ROOT).returncode == -9
    assert not crawl(home).failures

    assert sorted((each.url, each.sha256) for each in entries(home)) == sorted(
        (each.url, each.sha256) for each in entries(whole)
    )
    asked = Counter(each.url for each in server.requests)
    assert asked.total() - len(asked) <= most_repeated
    found = verify_archive(home.storage, None)
    assert (found.missing, found.mismatched, found.unlisted) == ([], [], [])
