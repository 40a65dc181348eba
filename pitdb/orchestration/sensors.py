"""What keeps a home current between the schedules: new filings and what a release calls for."""

from datetime import datetime

import dagster as dg

from pitdb.crawl.access import accesses, why_offline
from pitdb.crawl.client import Refused
from pitdb.crawl.crawler import Crawler
from pitdb.crawl.filers import new_filers
from pitdb.crawl.pace import Halted
from pitdb.orchestration.crawl_jobs import FilersConfig, crawl_filers, crawl_follow_ups, fetch_filers
from pitdb.sources.sec.provider import SEC
from pitdb.store.home import Home
from pitdb.store.releases import Releases

Verdict = dg.RunRequest | dg.SkipReason

_ON = dg.DefaultSensorStatus.RUNNING
_UNFINISHED = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED")]


@dg.sensor(job=crawl_filers, minimum_interval_seconds=300, default_status=_ON)
def new_filings(context: dg.SensorEvaluationContext, home: dg.ResourceParam[Home]) -> Verdict:
    """Reads EDGAR's feed of latest filings, and refetches the companies of the universe that are in it."""
    if reason := why_offline(home.settings):
        return dg.SkipReason(reason)
    if not accesses(home.settings)[SEC.name].enabled:
        return dg.SkipReason(f"{SEC.title} is switched off.")
    try:
        with Crawler(home, [SEC.name]) as crawler:
            ciks, newest = new_filers(crawler, datetime.fromisoformat(context.cursor) if context.cursor else None)
    except (Refused, Halted) as refusal:
        raise dg.Failure(f"EDGAR's feed could not be read: {refusal}") from None
    context.update_cursor(newest.isoformat() if newest else None)
    if not ciks:
        return dg.SkipReason("No company of the universe has filed.")
    return dg.RunRequest(f"filed-{newest}", dg.RunConfig(ops={fetch_filers.name: FilersConfig(ciks=ciks)}))


@dg.sensor(job=crawl_follow_ups, minimum_interval_seconds=60, default_status=_ON)
def new_release(context: dg.SensorEvaluationContext, home: dg.ResourceParam[Home]) -> Verdict:
    """Asks, once for each release, for the files that its new rows call for."""
    if reason := why_offline(home.settings):
        return dg.SkipReason(reason)
    if (pointer := Releases(home.storage).pointer()) is None:
        return dg.SkipReason("There is no release yet.")
    for run in context.instance.get_runs(dg.RunsFilter(job_name=crawl_follow_ups.name, statuses=_UNFINISHED)):
        return dg.SkipReason(f"Waiting for run {run.run_id[:8]}, which follows up an earlier release.")
    return dg.RunRequest(f"after-{pointer.release}")


SENSORS = (new_filings, new_release)
