"""A company's fiscal quarters, and when each is announced and filed."""

from dataclasses import dataclass

import numpy as np

from pitdb.demo.truth.roster import Company
from pitdb.demo.truth.world import Array, World, at_hours, month_ends

_MONTHS_BEFORE_LISTING = 45  # a first 10-K shows three years
_DAYS_TO_AMEND = 20


@dataclass(frozen=True)
class Quarters:
    """Every fiscal quarter, from years before the listing."""

    ends: Array
    fiscal_year: Array
    fiscal_quarter: Array
    surprise: Array


@dataclass(frozen=True)
class Disclosures:
    """Announcements or statement filings, in order. `quarter` indexes `Quarters`, `day` the trading days."""

    quarter: Array
    day: Array
    accepted: Array  # New York time
    misstated: Array  # 1 where the figures are the ones that are later restated


@dataclass(frozen=True)
class Schedule:
    quarters: Quarters
    reports: Disclosures
    statements: Disclosures

    @property
    def amends(self) -> Array:
        """Which statement filings repeat the quarter of the one before."""
        return np.asarray(np.diff(self.statements.quarter, prepend=-1) == 0)


def schedule(world: World, company: Company) -> Schedule:
    rng, days = world.rng("schedule", company.number), world.days
    quarters = _quarters(world, company)
    count = len(quarters.ends)
    due = quarters.ends + rng.integers(20, 31) + rng.integers(0, 4, count)
    reported = np.searchsorted(days, due)
    annual = quarters.fiscal_quarter == 4
    sent = reported + np.where(annual, rng.integers(12, 18, count), rng.integers(1, 6, count))
    last = min(world.index(company.last_trade), len(days)) - 2
    live = np.flatnonzero((due > np.datetime64(company.listed_on)) & (sent < last))

    misstated = np.zeros(count, dtype=int)
    if company.case == "restatement":
        suitable = annual & (sent >= world.index(company.case_day)) & (sent + _DAYS_TO_AMEND < last)
        misstated[live[suitable[live]][:1]] = 1
    hours = (16.1 if company.after_close else 6.6) + rng.uniform(0, 1, len(live))
    reports = Disclosures(live, reported[live], at_hours(days[reported[live]], hours), misstated[live])

    filed = np.repeat(live, 1 + misstated[live])
    amends = np.diff(filed, prepend=-1) == 0
    day = sent[filed] + _DAYS_TO_AMEND * amends
    late = rng.random(len(filed)) < 0.25  # after 17:30, and so dated the next day
    hours = np.where(late, 17.9, 16.1) + rng.uniform(0, 1.3, len(filed))
    statements = Disclosures(filed, day + late, at_hours(days[day], hours), misstated[filed] * ~amends)
    return Schedule(quarters, reports, statements)


def _quarters(world: World, company: Company) -> Quarters:
    first = np.datetime64(company.listed_on, "M") - _MONTHS_BEFORE_LISTING
    months = np.arange(first, np.datetime64(min(company.last_trade, world.day(-1)), "M") + 1)
    months = months[(months.astype(int) + 1 - company.fiscal_month) % 3 == 0]
    year, month = months.astype(int) // 12 + 1970, months.astype(int) % 12 + 1
    ends = month_ends(months)
    if company.case == "fiscal_year":
        ends = np.busday_offset(ends, 0, roll="backward", weekmask="Sat")
    return Quarters(
        ends,
        fiscal_year=year + (month > company.fiscal_month),
        fiscal_quarter=(month - company.fiscal_month - 1) % 12 // 3 + 1,
        surprise=world.rng("surprise", company.number).normal(size=len(ends)).clip(-3, 3),
    )
