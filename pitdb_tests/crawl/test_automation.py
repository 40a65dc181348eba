"""Dagster's schedules, sensors and freshness checks."""

from datetime import UTC, datetime, timedelta

import dagster as dg
import msgspec
import pytest

from pitdb.crawl.crawler import Crawler
from pitdb.crawl.filers import filings_in, new_filers
from pitdb.crawl.freshness import freshness_of
from pitdb.orchestration.definitions import definitions
from pitdb.orchestration.instance import open_instance
from pitdb.store.home import Home
from pitdb_tests.crawl.rig import FILINGS, MARKET, NOW, crawl, entries, home_for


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
    with Crawler(home, clock=lambda: NOW) as crawler:
        filers, read_until = new_filers(crawler, datetime(2020, 1, 1, tzinfo=UTC))
        assert filers == sorted(crawler.scope().ciks)
        assert newest <= read_until <= NOW
        assert new_filers(crawler, read_until) == ([], read_until)


def test_the_real_feed(corpus):
    filings = list(filings_in((corpus / "sec/index/getcurrent-2025-12-12T1804ET.atom").read_bytes()))
    assert len(filings) == 100
    assert filings[1] == (datetime(2025, 12, 12, 23, 3, 52, tzinfo=UTC), 91767, "4")


def test_old_tables_bring_warnings_and_no_failure(defs, demo_home):
    assert freshness_of(Home(demo_home), "prices", NOW + timedelta(days=4)).is_fresh
    result = defs.resolve_job_def("check_freshness").execute_in_process(resources={"home": Home(demo_home)})
    prices = next(each for each in result.get_asset_check_evaluations() if each.asset_key.path[-1] == "prices")
    assert (result.success, prices.passed, prices.severity) == (True, False, dg.AssetCheckSeverity.WARN)


def test_an_empty_table_is_not_called_fresh(defs, home):
    result = defs.resolve_job_def("check_freshness").execute_in_process(resources={"home": home})
    assert (result.success, result.get_asset_check_evaluations()) == (True, [])


def test_a_build_does_not_vouch_for_freshness(demo_home):
    with open_instance(Home(demo_home)) as instance:
        runs = [run.run_id for run in instance.get_runs(dg.RunsFilter(job_name="build"))]
        steps = {each.step_key for run_id in runs for each in instance.get_run_step_stats(run_id)}
    assert "prices" in steps and "freshness" not in steps
