"""Who has just filed, by EDGAR's feed of latest filings. The feed is only a hint, so it is not archived."""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import NamedTuple

import polars as pl
from defusedxml import ElementTree

from pitdb.clock.federal_days import federal_days_after
from pitdb.clock.instants import as_day, as_instant
from pitdb.crawl.crawler import Crawler
from pitdb.crawl.request import Request
from pitdb.identity.contracts import ISSUER_HISTORY
from pitdb.sources.endpoint import endpoint
from pitdb.sources.sec.provider import SEC

_FILINGS_PER_PAGE = 100
_MOST_PAGES = 40
_FILINGS_ARE_HELD_FROM = time(17, 30)
_HELD_FILINGS_ARE_OUT = time(6, 15)
_FACTS_DELAY = timedelta(minutes=2)  # A filing's facts follow it by about a minute.
_TITLE = re.compile(r"(?P<form>.+?) - .*\((?P<cik>\d{10})\) \(.*\)")
_REPORT_FORMS = ("10-K", "10-Q", "8-K", "20-F", "40-F", "25")

_FEED = endpoint(
    SEC,
    f"https://www.sec.gov/cgi-bin/browse-edgar?action=getcurrent&count={_FILINGS_PER_PAGE}&start={{start}}&owner=include&output=atom",
    yields=(),
)(lambda capture: ())


class FeedEntry(NamedTuple):
    accepted_at: datetime
    cik: int
    form: str


def filings_in(feed: bytes) -> Iterator[FeedEntry]:
    for entry in ElementTree.fromstring(feed).iterfind("{*}entry"):
        if title := _TITLE.fullmatch(entry.findtext("{*}title", "")):
            yield FeedEntry(datetime.fromisoformat(entry.findtext("{*}updated")), int(title["cik"]), title["form"])


def new_filers(crawler: Crawler, after: datetime | None) -> tuple[list[int], datetime | None]:
    """The companies of the universe that filed after that moment, and the moment to ask from next time.

    Beyond the watchlist only reports count: the rest can wait for the night's bulk files.
    """
    settled = crawler.clock() - _FACTS_DELAY
    since, morning = after, as_instant(as_day(settled), bare_date_at=_HELD_FILINGS_ARE_OUT)
    if after and after < morning <= settled:
        # Last evening's filings came out this morning, and stand deep in the feed under their old times.
        eve = pl.select(federal_days_after(pl.lit(as_day(settled)), -1)).item()
        since, after = min(after, as_instant(eve, bare_date_at=_FILINGS_ARE_HELD_FROM)), settled
    filings = [filing for filing in _filings_after(crawler, since) if filing.accepted_at <= settled]
    scope = crawler.scope()
    issuers = scope.table(ISSUER_HISTORY.name).filter(pl.lit(scope.whole_market)).select("cik").collect()["cik"]
    reporters = {filing.cik for filing in filings if filing.form.startswith(_REPORT_FORMS)}
    ciks = {filing.cik for filing in filings}.intersection(scope.ciks) | reporters.intersection(issuers)
    return sorted(ciks), max(filter(None, [after, *(filing.accepted_at for filing in filings)]), default=None)


def _filings_after(crawler: Crawler, after: datetime | None) -> Iterator[FeedEntry]:
    [lane] = (lane for lane in crawler.lanes if lane.name == SEC.name)
    for start in range(0, _FILINGS_PER_PAGE * (_MOST_PAGES if after else 1), _FILINGS_PER_PAGE):
        capture = lane.fetcher.fetch(Request.of(_FEED, {"start": str(start)})).capture
        with capture.file:
            new = [filing for filing in filings_in(capture.body) if after is None or filing.accepted_at > after]
        yield from new
        if len(new) < _FILINGS_PER_PAGE:
            return
