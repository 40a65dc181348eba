"""Rows of the `filings` table. EDGAR's forms each begin when they really did."""

from datetime import date, time

import numpy as np
import polars as pl

from pitdb.clock.instants import from_new_york
from pitdb.demo.truth.roster import Company
from pitdb.demo.truth.schedule import Schedule
from pitdb.demo.truth.world import Array, World, at_hours

EDGAR_FROM = date(1994, 1, 1)
ITEM_NUMBERS_FROM = date(2004, 8, 23)
FILING_COLUMNS = ("cik", "accession", "form", "filing_date", "accepted_at", "period_end", "items")
_SERIES = ("statement", "earnings", "event", "insider", "holdings")

PUBLIC_AT = pl.max_horizontal("accepted_at", from_new_york(pl.col("filing_date").dt.combine(time(6))))


def filing_rows(cik: int, series: str, days: Array, accepted: Array, **columns: object) -> pl.DataFrame:
    """Filings with their accession numbers. Each series counts in a range of its own."""
    first = (_SERIES.index(series) + 1) * 100_000
    years = (days.astype("datetime64[Y]").astype(int) + 1970).tolist()
    numbers = [f"{cik:010}-{year % 100:02}-{first + serial}" for serial, year in enumerate(years)]
    accessions = pl.Series(numbers, dtype=pl.String)
    frame = pl.DataFrame({"accession": accessions, "filing_date": days, "accepted_at": accepted})
    return frame.with_columns(
        from_new_york(pl.col("accepted_at")),
        cik=pl.lit(cik, pl.Int64),
        **{name: _column(value) for name, value in ({"items": ""} | columns).items()},
    )


def _column(value: object) -> pl.Expr | pl.Series:
    return pl.Series(value) if isinstance(value, np.ndarray) else pl.lit(value)


def statement_filings(world: World, company: Company, plan: Schedule) -> pl.DataFrame:
    filed, quarters = plan.statements, plan.quarters
    fiscal_quarter = quarters.fiscal_quarter[filed.quarter]
    return filing_rows(
        company.cik,
        "statement",
        world.days[filed.day],
        filed.accepted,
        form=np.where(plan.amends, "10-K/A", np.where(fiscal_quarter == 4, "10-K", "10-Q")),
        period_end=quarters.ends[filed.quarter],
        fiscal_year=quarters.fiscal_year[filed.quarter],
        fiscal_quarter=fiscal_quarter,
    )


def earnings_filings(world: World, company: Company, plan: Schedule) -> pl.DataFrame:
    days, accepted = world.days[plan.reports.day], plan.reports.accepted
    return filing_rows(company.cik, "earnings", days, accepted, form="8-K", period_end=days, items="2.02,9.01")


def event_filings(world: World, company: Company) -> pl.DataFrame:
    """The registration before the listing, and the 8-K and Form 25 at its end."""
    events = [(world.day(world.index(company.listed_on) - 3), "8-A12B", "")]
    if company.fate and company.removed_on >= ITEM_NUMBERS_FROM:
        items = "1.03,3.01" if company.fate == "bankruptcy" else "2.01,3.01,5.01"
        events += [(company.removed_on, "8-K", items), (company.removed_on, "25-NSE", "")]
    dates, forms, item_lists = map(np.array, zip(*events, strict=True))
    days = dates.astype("datetime64[D]")
    accepted = at_hours(days, 8.25 + np.arange(len(days)))
    return filing_rows(company.cik, "event", days, accepted, form=forms, period_end=days, items=item_lists)
