"""A year of daily updates of a simulated market as one raw archive, made once for each size and kept.

`daily_captures` would take an hour, as it renders every reply on every day. Here a reply is rendered only on the days
when it changes, one company at a time, and the last day is checked against `daily_captures`.
"""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, date
from pathlib import Path

from benchmarks.markets import entries_of, land
from benchmarks.measuring import require
from pitdb.demo import FULL, Company, Fetched, Market, Security, captures, daily_captures, render, simulate
from pitdb.store.archive import Archive
from pitdb.store.home import Home

DAYS = 250
# Day 1 is 2023-10-24 and day 250 is 2024-10-21: both in earnings season, and neither at a month's end.
_FIRST_CRAWL = date(2023, 10, 23)
_SIZE = replace(FULL, first_year=2018)
_COMPACT_BARS = 100
_ALPHA_VANTAGE = "https://www.alphavantage.co/query?function="


def year_of(work: Path, stocks: int) -> Path:
    """A folder with the first crawl in `first/raw`, and all the days' updates in `days/raw`."""
    folder = work / f"year-{stocks}"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        first = _market_with(stocks).as_of(_FIRST_CRAWL)
        land(draft / "first", captures(first))
        days = [first.next_day()]
        while len(days) < DAYS:
            days.append(days[-1].next_day())
        archive = Archive(Home(draft / "days").storage)
        entries = list(entries_of(archive, _updates(days)))
        archive.record(entries)
        last = {(entry.url, entry.sha256) for entry in entries if entry.captured_at == days[-1].now}
        expected = {(entry.url, entry.sha256) for entry in entries_of(archive, daily_captures(days[-1]))}
        require(last == expected, f"The last day is not the simulator's: {sorted(last ^ expected)[:5]}")
        draft.rename(folder)
    return folder


def _market_with(stocks: int) -> Market:
    """That many are listed at the end. Others have left by then."""
    listed = simulate(replace(_SIZE, companies=2 * stocks + 20), seed=0).listed()
    return simulate(replace(_SIZE, companies=listed[stocks - 1].company.number + 1), seed=0)


def _updates(days: list[Market]) -> Iterator[Fetched]:
    for day in days:
        yield from daily_captures(day, ["listings"])
    for company in days[-1].companies:
        if crawled := [day for day in days if company.listed_on <= day.today <= company.removed_on]:
            yield from _of_a_company(company, crawled)
            for security in company.securities:
                if served := [
                    day for day in crawled if day.by_vendor_symbol[security.symbol_on(day.today)] == security
                ]:
                    yield from _of_a_stock(security, served)


def _of_a_company(company: Company, days: list[Market]) -> Iterator[Fetched]:
    filed, reported = (set(days[-1].table(name, company)["filing_date"]) for name in ("filings", "statements"))
    for day in days:
        for folder, news in (("submissions", filed), ("api/xbrl/companyfacts", reported)):
            if day.today in news:
                yield from _rendered(day, f"https://data.sec.gov/{folder}/CIK{company.cik:010}.json")


def _of_a_stock(security: Security, days: list[Market]) -> Iterator[Fetched]:
    def url(day: Market, function: str, rest: str = "") -> str:
        return f"{_ALPHA_VANTAGE}{function}&symbol={security.symbol_on(day.today, '-')}{rest}"

    last = days[-1]
    history = render(last, url(last, "TIME_SERIES_DAILY", "&outputsize=full&datatype=csv")).body
    header, *bars = history.splitlines(keepends=True)
    ex_dates, reported = set(last.table("actions", security)["ex_date"]), last.table("reports", security)["report_date"]
    report_dates, actions = set(reported), {}
    for day in days:
        today, now = day.today.isoformat().encode(), day.now.astimezone(UTC)
        newest = next(place for place, bar in enumerate(bars) if bar[:10] <= today)
        compact = b"".join((header, *bars[newest : newest + _COMPACT_BARS]))
        yield Fetched(url(day, "TIME_SERIES_DAILY", "&outputsize=compact&datatype=csv"), now, compact)
        for address in (url(day, "SPLITS"), url(day, "DIVIDENDS")):
            if address not in actions or day.today in ex_dates:
                actions[address] = render(day, address).body
            yield Fetched(address, now, actions[address])
        if day.today in report_dates:
            yield from _rendered(day, url(day, "EARNINGS"))


def _rendered(day: Market, url: str) -> Iterator[Fetched]:
    if (reply := render(day, url)).status == 200:
        yield Fetched(url, day.now.astimezone(UTC), reply.body)
