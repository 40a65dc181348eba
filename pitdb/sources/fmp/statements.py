"""Income statements, balance sheets and cash flows: standardized (stable and v3) and as reported."""

from collections.abc import Iterator

import msgspec
import polars as pl

from pitdb.datasets.vendor_statements import LINE_ITEMS
from pitdb.errors import UnreadableFile
from pitdb.sources import line_items
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import MONTHLY, Crawl, Params, Scope
from pitdb.sources.endpoint import Parsed
from pitdb.sources.fmp.provider import STABLE, V3, current_symbol_endpoint
from pitdb.sources.records import acceptance_time, date_part, has_fields
from pitdb.sources.wide_records import figures
from pitdb.symbols import canonical

_PATHS = {"income": "income", "balance-sheet": "balance", "cash-flow": "cash_flow"}
# For a file without a URL. A cash flow statement has the net income too, so it is asked first.
_MARKERS = {
    "cash_flow": (b'"operatingCashFlow"', b'"netcashprovidedbyusedinfinancingactivities"'),
    "balance": (b'"totalAssets"', b'"assets"'),
    "income": (b'"revenue"', b'"earningspersharebasic"'),
}
_HEADING = {
    "symbol": "symbol",
    "cik": "cik",
    "period": "period",
    "period_end": "date",
    "currency": "reportedCurrency",
    "filed": "filingDate",
    "filed_v3": "fillingDate",
    "accepted": "acceptedDate",
    "link": "link",
    "year": "fiscalYear",
    "year_v3": "calendarYear",
}
_ALL_PERIODS = "1000"
_LATEST = {"limit": "5"}


def _statement_in(capture: Capture) -> str | None:
    shown = (statement for statement, fields in _MARKERS.items() if any(field in capture.head for field in fields))
    return _PATHS.get(capture.params.get("statement", "")) or next(shown, None)


def _requests(scope: Scope) -> Iterator[Params]:
    for symbol in scope.symbols:
        for path in _PATHS:
            for period in ("annual", "quarter"):
                yield {"statement": path, "symbol": symbol, "period": period, "limit": _ALL_PERIODS}


@current_symbol_endpoint(
    f"{STABLE}{{statement}}-statement?symbol={{symbol}}",
    f"{V3}{{statement}}-statement/{{symbol}}",
    yields=(LINE_ITEMS,),
    recognises=lambda capture: has_fields("date", "period", "acceptedDate")(capture) and bool(_statement_in(capture)),
    crawl=Crawl(_requests, refresh=MONTHLY, priority=75, recent=_LATEST, fallback=_LATEST),
)
def statements(capture: Capture) -> Parsed:
    if reports := capture.json(list[dict[str, object]]):
        rows = figures(((report, report) for report in reports), _HEADING)
        yield LINE_ITEMS, line_items.standardized(_headed(rows), _statement(capture))


@current_symbol_endpoint(
    f"{STABLE}{{statement}}-statement-as-reported?symbol={{symbol}}",
    yields=(LINE_ITEMS,),
    recognises=has_fields("fiscalYear", "period", "reportedCurrency", "data"),
    crawl=Crawl(_requests, refresh=MONTHLY, priority=90, paid=True, recent=_LATEST),
)
def statements_as_reported(capture: Capture) -> Parsed:
    if reports := msgspec.json.decode(capture.body):
        rows = figures(((report, report["data"]) for report in reports), _HEADING)
        yield LINE_ITEMS, line_items.as_reported(_headed(rows), _statement(capture))


def _statement(capture: Capture) -> str:
    if statement := _statement_in(capture):
        return statement
    raise UnreadableFile("the file does not show which statement it holds; give its URL with --list")


def _headed(rows: pl.DataFrame) -> pl.DataFrame:
    # The link to the filing has the CIK of the time, where `cik` is today's, or blank, or zeros.
    filer = pl.coalesce(pl.col("link").str.extract(r"/edgar/data/(\d+)/"), pl.col("cik").str.extract(r"^0*([1-9]\d*)$"))
    return rows.with_columns(
        canonical(pl.col("symbol")),
        pl.col("period").str.extract("^(FY|Q)"),
        cik=filer,
        filing_date=pl.max_horizontal(date_part(pl.col("filed", "filed_v3", "accepted"))),
        accepted_at=acceptance_time(pl.col("accepted")),
    )
