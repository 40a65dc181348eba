"""What a crawl of the whole market would land, without HTTP: to fill an archive for a test or benchmark."""

import math
from collections.abc import Iterable, Iterator
from datetime import UTC, date, datetime
from typing import NamedTuple

import polars as pl

from pitdb.demo.market import PUBLISHED, Market, Table
from pitdb.demo.truth.economy import SERIES
from pitdb.demo.truth.options import OPTIONS_FROM
from pitdb.demo.truth.ownership import MANAGERS
from pitdb.demo.truth.roster import Company, Security
from pitdb.demo.wire import french, render, sec
from pitdb.demo.wire.common import filing_url
from pitdb.errors import UsageError

CORE = ("listings", "prices", "actions", "earnings", "submissions", "facts")
EVERYTHING = (*CORE, "insiders", "holdings", "fails", "documents", "chains", "short", "economy", "vendors")

_DATA_SETS_FROM = date(2006, 1, 1)
_AV = "https://www.alphavantage.co/query?function="
_FMP = "https://financialmodelingprep.com/stable"
_FINNHUB = "https://finnhub.io/api/v1"
_SEC = "https://www.sec.gov/files"
_LISTINGS = (
    f"{_SEC}/company_tickers.json",
    f"{_SEC}/company_tickers_exchange.json",
    f"{_AV}LISTING_STATUS",
    f"{_AV}LISTING_STATUS&state=delisted",
    f"{_FMP}/symbol-change",
    "https://www.nasdaqtrader.com/dynamic/SymDir/nasdaqlisted.txt",
    "https://www.nasdaqtrader.com/dynamic/SymDir/otherlisted.txt",
)
_FMP_STATEMENTS = ("income-statement", "balance-sheet-statement", "cash-flow-statement")
_VENDORS = (
    *(f"{_FMP}/{name}?period=quarter&symbol=" for name in (*_FMP_STATEMENTS, "analyst-estimates")),
    *(f"{_FMP}/{name}?symbol=" for name in ("profile", "earnings", "grades", "price-target-news", "senate-trades")),
    f"{_FMP}/news/stock?symbols=",
    *(f"{_FINNHUB}/{name}?symbol=" for name in ("quote", "stock/profile2", "stock/recommendation", "stock/earnings")),
)


class Fetched(NamedTuple):
    url: str
    captured_at: datetime
    body: bytes


def captures(market: Market, groups: Iterable[str] = CORE, since: date = date.min) -> Iterator[Fetched]:
    """A first crawl, on `market.today`. Chains, documents and files of a period go back only to `since`."""
    return _Crawl(market, frozenset(groups), since, first=True).run()


def daily_captures(market: Market, groups: Iterable[str] = CORE) -> Iterator[Fetched]:
    """What the update of `market.today` adds to an archive that was current a trading day before."""
    return _Crawl(market, frozenset(groups), market.today, first=False).run()


class _Crawl(NamedTuple):
    market: Market
    groups: frozenset[str]
    since: date
    first: bool

    def run(self) -> Iterator[Fetched]:
        if unknown := self.groups.difference(EVERYTHING):
            raise UsageError(f"Unknown groups {sorted(unknown)}; choose from {', '.join(EVERYTHING)}.")
        market, now = self.market, self.market.now.astimezone(UTC)
        yield from self._fetch(self._market_urls(), now)
        for company in market.companies:
            if self.first or company.removed_on >= market.today:
                yield from self._submissions(company, now)
                yield from self._fetch(self._company_urls(company), now)

    def _fetch(self, urls: Iterable[str], now: datetime) -> Iterator[Fetched]:
        for url in urls:
            if (reply := render(self.market, url)).status == 200:
                yield Fetched(url, now, reply.body)
            elif reply.status not in (403, 404):  # those only say that there is no such file
                raise UsageError(f"{url}: {reply.body.decode()}")

    def _submissions(self, company: Company, now: datetime) -> Iterator[Fetched]:
        if "submissions" in self.groups and self._has_news("filings", company):
            pages = list(sec.submission_pages(self.market, company.cik).items())
            for name, body in pages if self.first else pages[:1]:
                yield Fetched(f"https://data.sec.gov/submissions/{name}", now, body)

    def _recent(self, name: Table, of: Company | Security | None = None) -> pl.DataFrame:
        return self.market.table(name, of).filter(pl.col(PUBLISHED[name]) >= self.since)

    def _has_news(self, name: Table, of: Company | Security) -> bool:
        return self.first or not self._recent(name, of).is_empty()

    def _company_urls(self, company: Company) -> Iterator[str]:
        if "facts" in self.groups and self._has_news("statements", company):
            yield f"https://data.sec.gov/api/xbrl/companyfacts/CIK{company.cik:010}.json"
        if "documents" in self.groups:
            filings = self._recent("filings", company).filter(pl.col("form").is_in(["4", "8-K", "25-NSE"]))
            yield from (filing_url(company.cik, accession) for accession in filings["accession"])
        for security in company.securities:
            if "chains" in self.groups:
                yield from self._chains(security)
            if self.market.by_vendor_symbol[security.symbol_on(self.market.today)] == security:
                yield from self._stock_urls(security, security.symbol_on(self.market.today, "-"))

    def _stock_urls(self, security: Security, symbol: str) -> Iterator[str]:
        if "prices" in self.groups:
            size = "full" if self.first else "compact"
            yield f"{_AV}TIME_SERIES_DAILY&symbol={symbol}&outputsize={size}&datatype=csv"
        # Also on quiet days: it is these replies that show a day to have had no split and no dividend.
        if "actions" in self.groups:
            yield from (f"{_AV}{function}&symbol={symbol}" for function in ("SPLITS", "DIVIDENDS"))
        if "earnings" in self.groups and self._has_news("reports", security):
            yield f"{_AV}EARNINGS&symbol={symbol}"
        if "vendors" in self.groups and self._has_news("statements", security):
            yield from (url + symbol for url in _VENDORS)

    def _chains(self, security: Security) -> Iterator[str]:
        world = self.market.world
        past, coming = self.market.table("reports", security), self.market.next_report(security.company)
        for report_date in (*past["report_date"], *coming["report_date"]):
            for day in (world.day(world.index(report_date) + offset) for offset in (-1, 0, 1)):
                if max(self.since, OPTIONS_FROM) <= day <= self.market.today:
                    symbol = security.symbol_on(day, "-")
                    yield f"{_AV}HISTORICAL_OPTIONS&symbol={symbol}&date={day}&datatype=csv"

    def _market_urls(self) -> Iterator[str]:
        if "listings" in self.groups:
            yield from _LISTINGS
            pages = math.ceil(len(self.market.delistings()) / 100) if self.first else 1
            yield from (f"{_FMP}/delisted-companies?page={page}&limit=100" for page in range(pages))
        if "short" in self.groups:
            for day in self._recent("short_interest")["settlement_date"].unique().sort():
                yield f"https://cdn.finra.org/equity/otcmarket/biweekly/shrt{day:%Y%m%d}.csv"
            for day in self._recent("short_volume")["date"].unique().sort():
                yield f"https://cdn.finra.org/equity/regsho/daily/CNMSshvol{day:%Y%m%d}.txt"
        if "holdings" in self.groups:
            yield from (f"https://data.sec.gov/submissions/CIK{cik:010}.json" for cik in MANAGERS)
            yield from (filing_url(*row) for row in self._recent("manager_filings")["cik", "accession"].iter_rows())
        if "economy" in self.groups:
            vintages = "file_type=json&realtime_start=1776-07-04&realtime_end=9999-12-31"
            for name in SERIES:
                yield f"https://api.stlouisfed.org/fred/series/observations?series_id={name}&{vintages}"
            for name in (file + suffix for file in french.FILES for suffix in ("", "_daily")):
                yield f"https://mba.tuck.dartmouth.edu/pages/faculty/ken.french/ftp/{name}_CSV.zip"
        yield from self._data_sets()

    def _data_sets(self) -> Iterator[str]:
        days = [day for day in self.market.trading_days if self.first and day >= max(self.since, _DATA_SETS_FROM)]
        if "insiders" in self.groups:
            for quarter in dict.fromkeys(f"{day.year}q{(day.month + 2) // 3}" for day in days):
                yield f"{_SEC}/structureddata/data/insider-transactions-data-sets/{quarter}_form345.zip"
        if "fails" in self.groups:
            for month in dict.fromkeys(f"{day:%Y%m}" for day in days):
                yield from (f"{_SEC}/data/fails-deliver-data/cnsfails{month}{half}.zip" for half in "ab")
