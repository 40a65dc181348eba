"""Dagster's schedules, sensors and freshness checks."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg
import msgspec
import pytest

from pitdb import connect
from pitdb.crawl.crawler import Crawler
from pitdb.crawl.filers import filings_in, new_filers
from pitdb.crawl.freshness import freshness_of
from pitdb.ingest.inbox import import_inbox
from pitdb.orchestration.definitions import definitions
from pitdb.orchestration.instance import instance_folder, open_instance
from pitdb.orchestration.runner import build
from pitdb.store.home import Home
from pitdb.store.releases import Releases
from pitdb_tests.crawl.rig import FILINGS, MARKET, NOW, crawl, entries, home_for
from pitdb_tests.support import ROOT
from pitdb_tests.tiny import company_facts

FILER = MARKET.listed()[0].company
LAST_REPORT = MARKET.table("statements", FILER).row(-1, named=True)
BEFORE = MARKET.as_of(LAST_REPORT["accepted_at"].date() - timedelta(days=2))
AFTER = MARKET.as_of(LAST_REPORT["filing_date"])


@pytest.fixture(scope="module")
def defs(tmp_path_factory):
    return definitions(Home(tmp_path_factory.mktemp("unused")))


def runs_at(defs, name, home, moment):
    context = dg.build_schedule_context(scheduled_execution_time=moment, resources={"home": home})
    return isinstance(defs.resolve_schedule_def(name)(context), dg.RunRequest)


def test_a_provider_is_crawled_on_trading_days_if_it_is_enabled(defs, tmp_path, server):
    home = home_for(tmp_path, server, {"sec": FILINGS, "fmp": ["splits"]})
    third, fourth = (datetime(2024, 7, day, 22, 30, tzinfo=UTC) for day in (3, 4))
    assert runs_at(defs, "sec_after_the_close", home, third)
    assert not runs_at(defs, "sec_after_the_close", home, fourth)
    assert not runs_at(defs, "fmp_after_the_close", home, third)


@pytest.mark.parametrize("change", [{"sec_contact": ""}, {"simulated": "a market"}])
def test_nothing_calls_out_from_a_demo_home_or_one_without_init(defs, tmp_path, server, change):
    home = home_for(tmp_path, server, {"sec": FILINGS})
    home.save_settings(msgspec.structs.replace(home.settings, **change))
    assert not runs_at(defs, "sec_after_the_close", home, datetime(2024, 7, 3, 22, 30, tzinfo=UTC))
    for name in ("new_filings", "new_release"):
        verdict = defs.resolve_sensor_def(name)(dg.build_sensor_context(resources={"home": home}))
        assert isinstance(verdict, dg.SkipReason)
    job = defs.resolve_job_def("crawl_sec")
    assert not job.execute_in_process(resources={"home": home}, raise_on_error=False).success
    assert server.requests == []


def test_a_providers_job_asks_only_that_provider(defs, tmp_path, server):
    home = home_for(tmp_path, server, {"sec": FILINGS, "french": ["factors"]})
    assert defs.resolve_job_def("crawl_french").execute_in_process(resources={"home": home}).success
    assert {each.source for each in entries(home)} == {"french"}


def test_the_feed_is_read_back_to_where_it_was_left(tmp_path, server):
    home = home_for(tmp_path, server, {"sec": FILINGS[:1]})
    crawl(home)
    newest = MARKET.table("filings")["accepted_at"].max()
    with Crawler(home) as crawler:
        assert new_filers(crawler, datetime(2020, 1, 1, tzinfo=UTC)) == (sorted(crawler.scope().ciks), newest)
        assert new_filers(crawler, newest) == ([], newest)


def test_the_real_feed(corpus):
    filings = list(filings_in((corpus / "sec/index/getcurrent-2025-12-12T1804ET.atom").read_bytes()))
    assert len(filings) == 100
    assert filings[1] == (datetime(2025, 12, 12, 23, 3, 52, tzinfo=UTC), 91767, "4")


def test_the_inbox_takes_files_that_have_settled_and_keeps_them_all(tmp_path):
    home, inbox = Home(tmp_path), tmp_path / "inbox"
    inbox.mkdir()
    facts = company_facts(1, ("0000000001-21-000001", "2021-02-01", "2020-12-31", 5))
    for name, content in {"facts.json": facts, "notes.txt": "hello", "copying.json": facts}.items():
        (inbox / name).write_text(content)
    for name in ("facts.json", "notes.txt"):
        os.utime(inbox / name, (0, 0))
    assert import_inbox(home).new == 1
    where = {path.name: path.relative_to(tmp_path).parts[0] for path in tmp_path.glob("inbox*/**/*.*")}
    assert where == {"facts.json": "inbox-done", "notes.txt": "inbox-refused", "copying.json": "inbox"}


def test_old_tables_bring_warnings_and_no_failure(defs, demo_home):
    assert freshness_of(Home(demo_home), "prices", NOW + timedelta(days=4)).is_fresh
    result = defs.resolve_job_def("check_freshness").execute_in_process(resources={"home": Home(demo_home)})
    prices = next(each for each in result.get_asset_check_evaluations() if each.asset_key.path[-1] == "prices")
    assert (result.success, prices.passed, prices.severity) == (True, False, dg.AssetCheckSeverity.WARN)


def test_a_build_does_not_vouch_for_freshness(demo_home):
    with open_instance(Home(demo_home)) as instance:
        runs = [run.run_id for run in instance.get_runs(dg.RunsFilter(job_name="build"))]
        steps = {each.step_key for run_id in runs for each in instance.get_run_step_stats(run_id)}
    assert "prices" in steps and "freshness" not in steps


@contextmanager
def daemon(home):
    folder = instance_folder(home)
    code = ["--module-name", "pitdb.definitions", "--working-directory", str(ROOT)]
    command = [Path(sys.executable).with_name("dagster-daemon"), "run", *code, "--log-level", "warning"]
    environment = {**os.environ, "PITDB_HOME": str(home.path), "DAGSTER_HOME": str(folder)}
    with subprocess.Popen(command, cwd=folder, env=environment, start_new_session=True) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def test_a_new_filing_reaches_a_release_through_the_sensors_alone(tmp_path, server, providers):
    home = home_for(tmp_path, server, {"sec": FILINGS}, watchlist=[FILER.securities[0].symbol_on(AFTER.today)])
    providers.market = BEFORE
    crawl(home, BEFORE.now)
    build(home)
    old = Releases(home.storage).get()

    providers.market = AFTER
    server.requests.clear()
    with daemon(home) as process:
        give_up_at = time.monotonic() + 900
        while Releases(home.storage).get().id == old.id:
            assert process.poll() is None and time.monotonic() < give_up_at
            time.sleep(0.5)

    facts = connect(tmp_path).history("fundamentals").filter(accession=LAST_REPORT["accession"]).collect()
    assert LAST_REPORT["Assets"] in facts["value"]
    assert all(f"{FILER.cik}" in each.url for each in server.requests if "getcurrent" not in each.url)
    before, after = (
        {part.year: part.sha256 for part in release.tables["xbrl_facts"].parts}
        for release in (old, Releases(home.storage).get())
    )
    touched = {year for year in after if after[year] != before.get(year)}
    assert touched < after.keys()
