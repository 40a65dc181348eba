"""What keeps a home current between the schedules: new filings, dropped files, and the way on to a release."""

from datetime import datetime, timedelta

import dagster as dg

from pitdb.crawl.access import accesses, why_offline
from pitdb.crawl.client import Refused
from pitdb.crawl.crawler import Crawler, wall_clock
from pitdb.crawl.filers import new_filers
from pitdb.crawl.pace import Halted
from pitdb.engine import catalog
from pitdb.engine.workspace import Workspace
from pitdb.ingest.inbox import INBOX, waiting_in_inbox
from pitdb.orchestration.build_job import build_job
from pitdb.orchestration.crawl_jobs import FilersConfig, crawl_filers, crawl_follow_ups, fetch_filers, inbox_job
from pitdb.orchestration.jobs import PARSE, PROMOTE, next_run
from pitdb.sources.sec.provider import SEC
from pitdb.store.archive import last_arrival
from pitdb.store.home import Home
from pitdb.store.parts import digest
from pitdb.store.releases import Releases

Verdict = dg.RunRequest | dg.SkipReason

_ON = dg.DefaultSensorStatus.RUNNING
_UNFINISHED = [dg.DagsterRunStatus[name] for name in ("QUEUED", "NOT_STARTED", "STARTING", "STARTED")]
_PRESUMED_DEAD_AFTER = timedelta(hours=3)  # A run that was killed stays "started" for ever.


@dg.sensor(jobs=[PARSE, build_job, PROMOTE], minimum_interval_seconds=15, default_status=_ON)
def stale_partitions(context: dg.SensorEvaluationContext, home: dg.ResourceParam[Home]) -> Verdict:
    """Parses new raw files, builds the years that they make stale, and promotes."""
    if _is_busy(context):
        return dg.SkipReason("Its last run has not finished.")
    own_factors = [step.configure(home.settings, home.path).version for step in catalog.steps() if step.configure]
    # An idle tick reads one small file. What that does not show, such as a restored backup, waits for the hour.
    state = digest([last_arrival(home.storage), home.settings, own_factors, f"{wall_clock():%Y%m%d%H}"])
    if context.cursor == state or (request := next_run(Workspace(home), context.instance)) is None:
        context.update_cursor(state)
        return dg.SkipReason("The release is up to date.")
    # With the hour in its key, a run that failed is tried again, but not at every tick.
    return request.with_replaced_attrs(run_key=f"{request.run_key}-{wall_clock():%Y%m%d%H}")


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
    if _is_busy(context) or (pointer := Releases(home.storage).pointer()) is None:
        return dg.SkipReason("There is no release yet, or the last one is still being followed up.")
    return dg.RunRequest(f"after-{pointer.release}")


@dg.sensor(job=inbox_job, minimum_interval_seconds=30, default_status=_ON)
def inbox(home: dg.ResourceParam[Home]) -> Verdict:
    """Imports the files that are dropped into the home's inbox folder."""
    if home.settings.simulated:
        return dg.SkipReason("Real files must not join the simulated market.")
    (home.path / INBOX).mkdir(parents=True, exist_ok=True)
    if not (paths := waiting_in_inbox(home)):
        return dg.SkipReason(f"No files wait in {home.path / INBOX}.")
    return dg.RunRequest(f"inbox-{digest([(str(path), path.stat().st_ctime_ns) for path in paths])}")


def _is_busy(context: dg.SensorEvaluationContext) -> bool:
    own = dg.RunsFilter(
        statuses=_UNFINISHED,
        tags={"dagster/sensor_name": context.sensor_name},
        updated_after=wall_clock() - _PRESUMED_DEAD_AFTER,
    )
    return context.instance.get_runs_count(own) > 0


SENSORS = (stale_partitions, new_filings, new_release, inbox)
