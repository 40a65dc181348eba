"""A filer's list of filings, and the overflow pages that hold its older ones."""

import re
from collections.abc import Iterator
from datetime import date

import msgspec
import polars as pl

from pitdb.datasets.filings import FILING_ENTRIES
from pitdb.datasets.identity import ISSUERS, SYMBOL_EVIDENCE
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, MONTHLY, Crawl, Params, each_cik
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.sec.acceptance import with_acceptance
from pitdb.sources.sec.provider import SEC
from pitdb.symbols import canonical

_PAGE_NAME = re.compile(r"CIK(?P<cik>\d{10})-submissions-(?P<page>\d+)")


class _Filings(msgspec.Struct, rename="camel"):
    accession: list[str] = msgspec.field(name="accessionNumber")
    filing_date: list[str]
    form: list[str]
    accepted_as_written: list[str | None] = msgspec.field(name="acceptanceDateTime")
    report_date: list[str | None] = []
    items: list[str | None] = []
    primary_document: list[str | None] = []


class _Page(msgspec.Struct, rename="camel"):
    name: str
    filing_from: str


class _Lists(msgspec.Struct):
    recent: _Filings
    files: list[_Page] = []


class _FormerName(msgspec.Struct):
    name: str
    start: str | None = msgspec.field(name="from")
    end: str | None = msgspec.field(name="to")


class _Filer(msgspec.Struct, rename="camel"):
    cik: str | int
    filings: _Lists
    name: str | None = None
    tickers: list[str | None] = []
    exchanges: list[str | None] = []
    former_names: list[_FormerName] = []


def _older_pages(capture: Capture) -> Iterator[tuple[str, Params]]:
    for page in msgspec.json.decode(capture.body, type=_Filer).filings.files:
        if match := _PAGE_NAME.match(page.name):
            yield submissions_page.name, match.groupdict()


@endpoint(
    SEC,
    "https://data.sec.gov/submissions/CIK{cik}.json",
    yields=(FILING_ENTRIES, ISSUERS, SYMBOL_EVIDENCE),
    recognises=lambda capture: capture.is_json and b'"cik"' in capture.head and b'"entityType"' in capture.head,
    crawl=Crawl(each_cik, refresh=DAILY, priority=20, follow=_older_pages),
)
def submissions(capture: Capture) -> Parsed:
    filer = msgspec.json.decode(capture.body, type=_Filer)
    cik, dates = int(filer.cik), filer.filings.recent.filing_date
    # An undated file is no older than its newest filing, and that is all that is known of its age.
    fetched_on = capture.day if capture.is_dated or not dates else date.fromisoformat(max(dates))
    yield FILING_ENTRIES, _entries(cik, filer.filings.recent, fetched_on)
    yield ISSUERS, _names(cik, filer)
    listed = pl.DataFrame({"symbol": filer.tickers}, schema={"symbol": pl.String}).with_row_index("position")
    exchanges = filer.exchanges if len(filer.exchanges) == listed.height else [None] * listed.height
    yield (
        SYMBOL_EVIDENCE,
        listed.with_columns(
            canonical(pl.col("symbol")),
            pl.Series("exchange", exchanges, pl.String),
            evidence=pl.lit("submissions"),
            date=fetched_on,
            cik=cik,
            name=pl.lit(filer.name, pl.String),
        ),
    )


@endpoint(
    SEC,
    "https://data.sec.gov/submissions/CIK{cik}-submissions-{page}.json",
    yields=(FILING_ENTRIES,),
    recognises=lambda capture: bool(re.match(rb'\s*\{\s*"accessionNumber"\s*:\s*\[', capture.head)),
    crawl=Crawl(None, refresh=MONTHLY, priority=21),
)
def submissions_page(capture: Capture) -> Parsed:
    named = _PAGE_NAME.search(capture.name)
    if (cik := capture.params.get("cik") or (named and named["cik"])) is None:
        raise UnreadableFile("an overflow page names no filer; keep the SEC's file name, or give its URL with --list")
    yield FILING_ENTRIES, _entries(int(cik), msgspec.json.decode(capture.body, type=_Filings), capture.day)


def _entries(cik: int, filings: _Filings, fetched_on: date) -> pl.DataFrame:
    count = len(filings.accession)
    columns = {name: values or [None] * count for name, values in msgspec.structs.asdict(filings).items()}
    rows = pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))
    return with_acceptance(rows, fetched_on).with_columns(cik=cik)


def _names(cik: int, filer: _Filer) -> pl.DataFrame:
    former = [(each.name, each.start, each.end) for each in filer.former_names]
    renamed_on = max((end for _, _, end in former if end), default=None)
    first = min([*filer.filings.recent.filing_date, *(page.filing_from for page in filer.filings.files)], default=None)
    names = pl.DataFrame(
        [*former, (filer.name, renamed_on, None)],
        schema=dict.fromkeys(("name", "start_date", "end_date"), pl.String),
        orient="row",
    )
    return names.with_columns(
        pl.col("start_date", "end_date").str.head(10), cik=cik, first_filing_date=pl.lit(first, pl.String)
    )
