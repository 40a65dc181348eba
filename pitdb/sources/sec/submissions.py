"""A filer's list of filings, and the overflow pages that hold its older ones."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import msgspec
import polars as pl

from pitdb.datasets.filings import FILING_ENTRIES
from pitdb.datasets.identity import ISSUERS, SYMBOL_EVIDENCE
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, MONTHLY, Crawl, Params, Scope
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.repeating import repeated
from pitdb.sources.sec.acceptance import with_acceptance
from pitdb.sources.sec.bulk import Members, Refresh, zip_of
from pitdb.sources.sec.document_names import symbols_in_names
from pitdb.sources.sec.provider import SEC
from pitdb.symbols import canonical_symbol

_PAGE_NAME = re.compile(r"CIK(?P<cik>\d{10})-submissions-(?P<page>\d+)")
_SHIFTED = "the SEC wrote this filer's acceptance times hours late, so the doubtful ones are left out; fetch it again"
_BATCH_ROWS = 200_000
_FILE_SCHEMA = pl.Schema({"file": pl.UInt32, "cik": pl.Int64, "fetched_on": pl.Date})
_NAMES = pl.Schema(
    {"cik": pl.Int64} | dict.fromkeys(("name", "start_date", "end_date", "first_filing_date"), pl.String)
)
_LISTINGS = pl.Schema(
    {"cik": pl.Int64, "date": pl.Date, "name": pl.String, "position": pl.UInt32}
    | dict.fromkeys(("symbol", "exchange"), pl.String)
)


class _Filings(msgspec.Struct, rename="camel"):
    accession: list[str] = msgspec.field(name="accessionNumber")
    filing_date: list[str]
    form: list[str]
    accepted_as_written: list[str | None] = msgspec.field(name="acceptanceDateTime")
    report_date: list[str | None] = []
    items: list[str | None] = []
    primary_document: list[str | None] = []

    def __post_init__(self) -> None:
        if {len(values) for values in msgspec.structs.astuple(self)} - {0, len(self.accession)}:
            raise ValueError("its lists of filings differ in length")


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
    for page in capture.json(_Filer).filings.files:
        if match := _PAGE_NAME.match(page.name):
            yield submissions_page.name, match.groupdict()


class _File(NamedTuple):
    cik: int
    filings: _Filings
    fetched_on: date
    filer: _Filer | None
    """None for an overflow page."""


def _is_submissions(capture: Capture) -> bool:
    return capture.is_json and b'"cik"' in capture.head and b'"entityType"' in capture.head


def _reports_without_a_time(scope: Scope, recent: pl.LazyFrame) -> pl.LazyFrame:
    """The reports that only an index lists: with no acceptance time, and an 8-K without its items."""
    return recent.filter(pl.col("form").str.contains(r"^(8-K|10-K|10-Q|20-F|40-F)"), pl.col("accepted_at").is_null())


# A company that still reports lists about 2,000 filings, and the zip 25 million.
_REFRESH = Refresh("submissions", _reports_without_a_time, companies_worth_a_zip=12_000)


@endpoint(
    SEC,
    "https://data.sec.gov/submissions/CIK{cik}.json",
    yields=(FILING_ENTRIES, ISSUERS, SYMBOL_EVIDENCE),
    recognises=_is_submissions,
    crawl=Crawl(_REFRESH.company_requests, refresh=DAILY, priority=20, follow=_older_pages),
)
def submissions(capture: Capture) -> Parsed:
    return _rows([_main_file(capture)])


@endpoint(
    SEC,
    "https://data.sec.gov/submissions/CIK{cik}-submissions-{page}.json",
    yields=(FILING_ENTRIES, SYMBOL_EVIDENCE),
    recognises=lambda capture: bool(re.match(rb'\s*\{\s*"accessionNumber"\s*:\s*\[', capture.head)),
    crawl=Crawl(None, refresh=MONTHLY, priority=21),
)
def submissions_page(capture: Capture) -> Parsed:
    return _entries([_page(capture)])


@endpoint(
    SEC,
    "https://www.sec.gov/Archives/edgar/daily-index/bulkdata/submissions.zip",
    yields=(FILING_ENTRIES, ISSUERS, SYMBOL_EVIDENCE),
    recognises=zip_of(_is_submissions),
    crawl=Crawl(_REFRESH.zip_requests, refresh=DAILY, priority=20),
    divisible=True,
)
def submissions_zip(capture: Capture) -> Parsed:
    """Every filer's filings, names and tickers. Most of the million files are short, so many make one batch."""
    members, batch, rows = Members(capture), [], 0
    for file in members.decoded(lambda member: (_page if _PAGE_NAME.match(member.name) else _main_file)(member)):
        batch.append(file)
        if (rows := rows + len(file.filings.accession) + 1) > _BATCH_ROWS:
            yield from _rows(batch)
            batch, rows = [], 0
    yield from _rows(batch)
    yield members.rejected(FILING_ENTRIES)


def _main_file(capture: Capture) -> _File:
    filer = capture.json(_Filer)
    if not 0 <= int(filer.cik) < 10**10:
        raise UnreadableFile("its CIK is out of range")
    dates = filer.filings.recent.filing_date
    # An undated file is no older than its newest filing, and that is all that is known of its age.
    fetched_on = capture.day if capture.is_dated or not dates else date.fromisoformat(max(dates))
    return _File(int(filer.cik), filer.filings.recent, fetched_on, filer)


def _page(capture: Capture) -> _File:
    named = _PAGE_NAME.search(capture.name)
    if (cik := capture.params.get("cik") or (named and named["cik"])) is None:
        raise UnreadableFile("an overflow page names no filer; keep the SEC's file name, or give its URL with --list")
    return _File(int(cik), capture.json(_Filings), capture.day, None)


def _rows(files: list[_File]) -> Parsed:
    filers = [(file.cik, file.fetched_on, file.filer) for file in files if file.filer]
    names = [(cik, *name) for cik, _, filer in filers for name in _names(filer)]
    listings = [(cik, day, filer.name, *listing) for cik, day, filer in filers for listing in _listings(filer)]
    yield from _entries(files)
    yield ISSUERS, pl.DataFrame(names, _NAMES, orient="row").with_columns(pl.col("start_date", "end_date").str.head(10))
    yield SYMBOL_EVIDENCE, pl.DataFrame(listings, _LISTINGS, orient="row").with_columns(evidence=pl.lit("submissions"))


def _entries(files: list[_File]) -> Parsed:
    columns: dict[str, list[str | None]] = {name: [] for name in _Filings.__struct_fields__}
    for file in files:
        for name, values in columns.items():
            values += getattr(file.filings, name) or [None] * len(file.filings.accession)
    about = [(number, file.cik, file.fetched_on) for number, file in enumerate(files)]
    of_each_row = repeated(about, _FILE_SCHEMA, [len(file.filings.accession) for file in files])
    entries = with_acceptance(pl.DataFrame(columns, dict.fromkeys(columns, pl.String)).hstack(of_each_row))
    yield FILING_ENTRIES, entries
    yield SYMBOL_EVIDENCE, symbols_in_names(entries, "primary_document")
    if (shifted := entries.filter(clock="unshifted")["cik"].unique()).len():
        yield FILING_ENTRIES, shifted.to_frame().with_columns(problem=pl.lit(_SHIFTED))


def _names(filer: _Filer) -> list[tuple[str | None, ...]]:
    former = [(old.name, old.start, old.end) for old in filer.former_names]
    renamed_on = max((end for _, _, end in former if end), default=None)
    first = min([*filer.filings.recent.filing_date, *(page.filing_from for page in filer.filings.files)], default=None)
    return [(*name, first) for name in (*former, (filer.name, renamed_on, None))]


def _listings(filer: _Filer) -> Iterator[tuple[int, str | None, str | None]]:
    has_exchanges = len(filer.exchanges) == len(filer.tickers)
    for position, symbol in enumerate(filer.tickers):
        yield position, symbol and canonical_symbol(symbol), filer.exchanges[position] if has_exchanges else None
