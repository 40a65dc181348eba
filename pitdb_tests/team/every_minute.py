"""The definitions, with one provider's schedule ticking at every minute of every day, and no other."""

import dagster as dg
import polars as pl

from pitdb.orchestration import crawl_jobs
from pitdb.orchestration.definitions import definitions


def _definitions():
    crawl_jobs.AFTER_THE_CLOSE = "* * * * *"
    crawl_jobs.is_trading_day = lambda day: pl.lit(True)
    real = definitions()
    schedules = [schedule for schedule in real.schedules if schedule.name == "french_after_the_close"]
    same = {
        name: getattr(real, name) for name in ("assets", "asset_checks", "jobs", "sensors", "resources", "executor")
    }
    return dg.Definitions(schedules=schedules, **same)


defs = _definitions()
