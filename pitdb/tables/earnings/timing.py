"""When the news came out, from a vendor's word and an 8-K's time, and which closes enclose it."""

from datetime import date

import polars as pl

from pitdb.clock import calendar
from pitdb.clock.availability import available, either
from pitdb.clock.instants import day_of, end_of_day
from pitdb.contract.statuses import first_that_holds

# Vendors fill "pre-market" into old rows for which they have no time.
_PRE_MARKET_TRUSTED_FROM = date(2004, 1, 1)

_DAY, _TIMING, _ACCEPTED = pl.col("report_date"), pl.col("timing"), pl.col("accepted_at")


def with_timing(reports: pl.DataFrame) -> pl.DataFrame:
    """Adds each report's timing, from `report_date` and any vendor's `timing` or 8-K's `accepted_at`, `filed_at`."""
    opens, closes = calendar.open_of(_DAY), calendar.close_of(_DAY)
    told = pl.when((_TIMING != "before_open") | (_DAY >= _PRE_MARKET_TRUSTED_FROM)).then(_TIMING)
    same_day = pl.when(day_of(_ACCEPTED) == _DAY).then(_ACCEPTED)
    # An 8-K can trail its press release but never lead it, so the earlier of the two accounts holds.
    timings = {
        "before_open": (same_day < opens) | (told == "before_open"),
        "during": (same_day < closes) | (told == "during"),
        "after_close": (same_day >= closes) | (told == "after_close"),
    }
    at_the_latest = pl.coalesce(
        pl.when(_TIMING == "before_open").then(opens).when(_TIMING == "during").then(closes), end_of_day(_DAY)
    )
    by_8k = available(pl.col("filed_at"), "earnings_8k")
    return reports.with_columns(timing=first_that_holds(timings, otherwise="unknown")).with_columns(
        *either(by_8k.at <= at_the_latest, by_8k, available(at_the_latest, "report_time")),
        announced_at=pl.min_horizontal(_ACCEPTED, pl.col("filed_at"), at_the_latest),
        base_date=pl.when(_TIMING == "after_close")
        .then(calendar.trading_day_on_or_before(_DAY))
        .otherwise(calendar.trading_days_before(_DAY)),
        reaction_date=pl.when(_TIMING.is_in(["before_open", "during"]))
        .then(calendar.trading_day_on_or_after(_DAY))
        .otherwise(calendar.trading_days_after(_DAY)),
    )
