"""EDGAR's daily and quarterly indexes. They list a filing once for each party, with a date but no time."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

import polars as pl

from pitdb.clock import calendar
from pitdb.clock.federal_days import federal_holidays
from pitdb.clock.instants import end_of_day
from pitdb.datasets.filings import FILING_ENTRIES
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.compact_dates import iso_dates
from pitdb.sources.crawling import Crawl, Params, Scope
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.sec.provider import SEC

_FIRST_INDEX_DAY = date(1993, 1, 1)
_EDGAR = "https://www.sec.gov/Archives/edgar"
_DESCRIPTION = re.compile(rb"Description: +(\w+) Index of EDGAR Dissemination Feed")

_FILED = r"(?<filing_date>\d{4}-?\d\d-?\d\d)[ |]+edgar/data/\S*?(?<accession>\d{10}-\d\d-\d{6})\.txt\s*$"
# By the heading's first word. A form's type can hold single spaces, and a long one is cut at its column's width.
_LAYOUTS = {
    "CIK": r"^(?<cik>\d+)\|.*\|(?<form>[^|]+)\|" + _FILED,
    "Company": r"^.{62}(?<form>.+?) +(?<cik>\d+) +" + _FILED,
    "Form": r"^(?<form>.{FORM_WIDTH}).* (?<cik>\d+) +" + _FILED,
}


def _quarter_start(day: date) -> date:
    return date(day.year, day.month - (day.month - 1) % 3, 1)


def _quarter(day: date) -> Params:
    return {"year": str(day.year), "quarter": str((day.month + 2) // 3)}


def _past_quarters(scope: Scope) -> Iterable[Params]:
    first, last = _quarter_start(max(scope.since, _FIRST_INDEX_DAY)), _quarter_start(scope.today) - timedelta(days=1)
    return map(_quarter, pl.date_range(first, last, "1q", eager=True).reverse()) if scope.whole_market else []


def _days_of_this_quarter(scope: Scope) -> Iterable[Params]:
    days = pl.date_range(max(scope.since, _quarter_start(scope.today)), scope.today, closed="left", eager=True)
    weekdays = days.filter(days.dt.is_business_day()).reverse()
    return ({**_quarter(day), "day": f"{day:%Y%m%d}"} for day in weekdays) if scope.whole_market else []


def _may_lack_an_index(params: Params, today: date) -> bool:
    """Whether the day is recent, or EDGAR may have been shut. The government often adds a day to Christmas."""
    day = date.fromisoformat(params["day"])
    is_holiday = day in federal_holidays() or (day.month, day.day) in ((12, 24), (12, 26))
    return is_holiday or (today - day).days <= 3 or not pl.select(calendar.is_trading_day(pl.lit(day))).item()


def _kind(capture: Capture) -> bytes | None:
    described = _DESCRIPTION.match(capture.head)
    return described[1] if described else None


@endpoint(
    SEC,
    _EDGAR + "/full-index/{year}/QTR{quarter}/master.idx",
    *(f"{_EDGAR}/full-index/{{year}}/QTR{{quarter}}/{order}.idx" for order in ("company", "form", "xbrl")),
    yields=(FILING_ENTRIES,),
    recognises=lambda capture: _kind(capture) not in (None, b"Daily"),
    crawl=Crawl(_past_quarters, refresh=None, priority=25),
)
def quarterly_index(capture: Capture) -> Parsed:
    yield FILING_ENTRIES, _entries(capture)


@endpoint(
    SEC,
    *(f"{_EDGAR}/daily-index/{{year}}/QTR{{quarter}}/{order}.{{day}}.idx" for order in ("master", "company", "form")),
    yields=(FILING_ENTRIES,),
    recognises=lambda capture: _kind(capture) == b"Daily",
    crawl=Crawl(_days_of_this_quarter, refresh=None, priority=25, may_be_absent=_may_lack_an_index),
)
def daily_index(capture: Capture) -> Parsed:
    """A day's filings. One with an earlier date than the rest came out only on this day."""
    filed = pl.col("filing_date").str.to_date("%Y-%m-%d", strict=False)
    yield (
        FILING_ENTRIES,
        _entries(capture).with_columns(released_at=pl.when(filed < filed.max()).then(end_of_day(filed.max()))),
    )


def _entries(capture: Capture) -> pl.DataFrame:
    text = capture.body.decode("latin-1")
    heading = re.search(r"^(CIK|Company|Form)\b.*\n(?:.*\n)?-{20,}\s*\n", text, re.MULTILINE)
    if not heading:
        raise UnreadableFile("it lacks the column headings of an EDGAR index")
    if not text.rstrip().endswith((".txt", "---")):
        raise UnreadableFile("it is cut short: its last line is incomplete")
    layout = _LAYOUTS[heading[1]].replace("FORM_WIDTH", str(heading[0].find("Company Name")))
    lines = pl.Series("line", text[heading.end() :].rstrip().split("\n")).to_frame().filter(pl.col("line") != "")
    return lines.select(pl.col("line").str.extract_groups(layout).struct.unnest()).with_columns(
        iso_dates(pl.col("filing_date")),
        clock=pl.lit("date_only"),
        problem=pl.when(pl.col("accession").is_null()).then(pl.lit("the line is not an index entry")),
    )
