"""Jobs that bring in raw files, and the schedule of each provider. The sensors build what they bring."""

from collections.abc import Callable, Collection

import dagster as dg
import polars as pl

from pitdb.clock.calendar import is_trading_day
from pitdb.clock.instants import NEW_YORK, as_day
from pitdb.crawl.access import accesses, why_offline
from pitdb.crawl.crawler import Crawler
from pitdb.orchestration.liveness import RESUMED_IF_KILLED
from pitdb.orchestration.resources import explained
from pitdb.sources.crawling import DAY_TURNS_AT
from pitdb.sources.endpoint import Provider
from pitdb.sources.sec.provider import SEC
from pitdb.store.home import Home

AFTER_THE_CLOSE = f"30 {DAY_TURNS_AT.hour} * * 1-5"
_RETRIES = dg.RetryPolicy(max_retries=2, delay=15 * 60)  # Outlasts a block by the SEC.


class FilersConfig(dg.Config):
    ciks: list[int]


def crawl_job(provider: Provider) -> dg.JobDefinition:
    @dg.op(name=f"fetch_{provider.name}", retry_policy=_RETRIES)
    def fetch(context: dg.OpExecutionContext, home: dg.ResourceParam[Home]) -> None:
        _crawl(context, home, [provider.name], lambda crawler: crawler.update(build=lambda tables: None))

    @dg.job(
        name=f"crawl_{provider.name}",
        description=f"Fetches what is due from {provider.title}.",
        run_tags=RESUMED_IF_KILLED,
    )
    def job() -> None:
        fetch()

    return job


def crawl_schedule(provider: Provider, job: dg.JobDefinition) -> dg.ScheduleDefinition:
    @dg.schedule(
        AFTER_THE_CLOSE,
        name=f"{provider.name}_after_the_close",
        job=job,
        execution_timezone=NEW_YORK,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def schedule(context: dg.ScheduleEvaluationContext, home: dg.ResourceParam[Home]) -> dg.RunRequest | dg.SkipReason:
        day = as_day(context.scheduled_execution_time)
        if reason := why_offline(home.settings):
            return dg.SkipReason(reason)
        if not accesses(home.settings)[provider.name].enabled:
            return dg.SkipReason(f"{provider.title} is not enabled. `pitdb init` says what it needs.")
        if not pl.select(is_trading_day(pl.lit(day))).item():
            return dg.SkipReason(f"The exchange is closed on {day}.")
        return dg.RunRequest()

    return schedule


@dg.op(retry_policy=_RETRIES)
def fetch_filers(context: dg.OpExecutionContext, config: FilersConfig, home: dg.ResourceParam[Home]) -> None:
    _crawl(context, home, [SEC.name], lambda crawler: crawler.fetch_filers(set(config.ciks)))


@dg.job(description="Refetches only the companies that have just filed.", run_tags=RESUMED_IF_KILLED)
def crawl_filers() -> None:
    fetch_filers()


@dg.op(retry_policy=_RETRIES)
def fetch_follow_ups(context: dg.OpExecutionContext, home: dg.ResourceParam[Home]) -> None:
    _crawl(context, home, (), Crawler.fetch_never_asked)


@dg.job(
    description="Fetches what new rows call for: a filing's documents, the option chains around a report.",
    run_tags=RESUMED_IF_KILLED,
)
def crawl_follow_ups() -> None:
    fetch_follow_ups()


def _crawl(
    context: dg.OpExecutionContext, home: Home, sources: Collection[str], fetch: Callable[[Crawler], None]
) -> None:
    if reason := why_offline(home.settings):
        raise dg.Failure(reason, allow_retries=False)
    with explained(), Crawler(home, sources) as crawler:
        fetch(crawler)
        report = crawler.report()
    undone = [str(item) for item in report.undone]
    context.add_output_metadata({"files": report.landed, "new files": report.new_files, "not done": undone})
    asked = {lane.name for lane in crawler.lanes if lane.was_asked or lane.unplanned}
    if failures := [str(failure) for failure in report.failures if failure.source in asked]:
        raise dg.Failure("\n".join(failures))
