"""Invented filings of one company, and the statements that they give."""

from datetime import UTC, date, datetime

import polars as pl

from pitdb.tables.fundamentals import FUNDAMENTALS, fundamentals
from pitdb.tables.xbrl_facts import XBRL_FACTS
from pitdb_tests.support import built, frame

Q1, H1, NINE, YEAR = (f"2020-01-01/2020-{end}" for end in ("03-31", "06-30", "09-30", "12-31"))
Q4, LAST_YEAR, END = "2020-10-01/2020-12-31", "2019-01-01/2019-12-31", "2020-12-31"


def filing(form, filed, periods, unit="USD", **shared):
    day, rows = date.fromisoformat(filed), []
    for period, values in periods.items():
        *start, end = map(date.fromisoformat, period.split("/"))
        for tag, value in values.items():
            taxonomy, _, concept = tag.rpartition(":")
            its_unit = f"{unit}/shares" if "PerShare" in tag else "shares" if "Shares" in tag else unit
            rows.append(
                {"taxonomy": taxonomy or "us-gaap", "concept": concept, "unit": its_unit, "value": value}
                | {"period_start": start[0] if start else None, "period_end": end}
            )
    about = {"cik": 1, "accession": f"{form} {filed}", "form": form, "filing_date": day, "available_rule": "test"}
    at = datetime(day.year, day.month, day.day, 12, tzinfo=UTC)
    return frame(XBRL_FACTS, *rows, **(about | {"available_at": at} | shared))


def statements(*filings, table=FUNDAMENTALS, year=2020):
    rows = built(fundamentals, {XBRL_FACTS: pl.concat(filings)}, table=table)
    return rows if table.dated_by == "filing_date" else rows.filter(pl.col("period_end").dt.year() == year)


def values(rows, item="revenue", period="Q", end=END):
    return rows.filter(item=item, period=period, period_end=date.fromisoformat(end))["value"].to_list()


def sales(by_period):
    return {period: {"Revenues": value} for period, value in by_period.items()}
