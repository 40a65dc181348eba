"""The real daemon, on PostgreSQL and MinIO, with providers on loopback."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import dagster as dg
import msgspec
import pytest

from pitdb import connect
from pitdb.crawl.crawler import Crawler
from pitdb.demo import LoopbackServer, Providers
from pitdb.orchestration.instance import instance_folder, open_instance
from pitdb.release.promotion import promote
from pitdb.store.home import Home
from pitdb.store.releases import Releases
from pitdb_tests import tiny
from pitdb_tests.crawl.rig import FILINGS, MARKET, home_for
from pitdb_tests.servers import wait_until
from pitdb_tests.support import ROOT

FILER = MARKET.listed()[0].company
LAST_REPORT = MARKET.table("statements", FILER).row(-1, named=True)
BEFORE = MARKET.as_of(LAST_REPORT["accepted_at"].date() - timedelta(days=2))
AFTER = MARKET.as_of(LAST_REPORT["filing_date"])


@pytest.fixture
def providers():
    return Providers(BEFORE)


@pytest.fixture
def server(providers):
    with LoopbackServer(providers) as running:
        yield running


@contextmanager
def daemon(home):
    folder = instance_folder(home)
    code = ["--module-name", "pitdb_tests.team.every_minute", "--working-directory", str(ROOT)]
    command = [Path(sys.executable).with_name("dagster-daemon"), "run", *code, "--log-level", "warning"]
    environment = {**os.environ, "PITDB_HOME": str(home.path), "DAGSTER_HOME": str(folder)}
    with subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def test_a_schedules_tick_and_a_new_filing_reach_a_release(tmp_path, server, providers, bucket, database):
    watchlist = [FILER.securities[0].symbol_on(AFTER.today)]
    home = home_for(tmp_path, server, {"sec": FILINGS, "french": ["factors"]}, watchlist=watchlist)
    home.save_settings(msgspec.structs.replace(home.settings, storage=bucket))
    with Crawler(home := Home(tmp_path), ["sec"], clock=lambda: BEFORE.now) as crawler:
        crawler.update(lambda tables: None)
    tiny.build(home)
    old, releases = promote(home), Releases(home.storage)
    assert old.tables["factor_returns"].rows == 0

    def has_both():
        assert process.poll() is None
        tables = releases.get().tables
        return tables["factor_returns"].rows and tables["xbrl_facts"].rows > old.tables["xbrl_facts"].rows

    providers.market = AFTER
    server.requests.clear()
    with daemon(home) as process:
        wait_until(has_both, "a release has the schedule's rows and the filing's", seconds=900)

    with open_instance(home) as instance:
        assert instance.get_runs(dg.RunsFilter(tags={"dagster/schedule_name": "french_after_the_close"}))
    new = releases.get()
    assert database.execute("select count(*) from market.factor_returns").fetchone() == (
        new.tables["factor_returns"].rows,
    )
    facts = connect(bucket).history("fundamentals").filter(accession=LAST_REPORT["accession"]).collect()
    assert LAST_REPORT["Assets"] in facts["value"]
    assert all(f"{FILER.cik}" in request.url for request in server.requests if "CIK" in request.url)
    before, after = ({part.sha256 for part in release.tables["xbrl_facts"].parts} for release in (old, new))
    assert before & after
