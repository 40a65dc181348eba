"""Fails-to-deliver files, read for what no other free source has: which CUSIP a symbol stood for on a day."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

import polars as pl

from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.compact_dates import iso_dates
from pitdb.sources.crawling import Crawl, Params, Scope, while_recent
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.sec.provider import INDEX_PAGES, SEC

_FOLDERS = (
    "data/fails-deliver-data",
    "data/frequently-requested-foia-document-fails-deliver-data",
    "node/add/data_distribution",
    "data/other/fails-deliver-data",
    "data/other",
)
_FIRST_FILE_DAY = date(2009, 7, 1)
# From a half month's first day to the earliest that its file comes out.
_RELEASE_DELAY = timedelta(days=28)
# The clearing house marks a CUSIP that is being replaced: CTRMXXXX.
_SYMBOL_IN_TRANSITION = r".(XXXX|ZZZZ)$"


def _half_months(scope: Scope) -> Iterable[Params]:
    months = pl.date_range(max(scope.since, _FIRST_FILE_DAY).replace(day=1), scope.today, "1mo", eager=True)
    halves = ((month.replace(day=day), half) for month in months.reverse() for day, half in ((16, "b"), (1, "a")))
    return ({"half_month": f"{first:%Y%m}{half}"} for first, half in halves if first + _RELEASE_DELAY <= scope.today)


@endpoint(
    SEC,
    *(f"https://www.sec.gov/files/{folder}/cnsfails{{half_month}}.zip" for folder in _FOLDERS),
    *(f"https://www.sec.gov/files/{folder}/cnsfails{{half_month}}_0.zip" for folder in _FOLDERS),
    yields=(SYMBOL_EVIDENCE,),
    recognises=lambda capture: capture.head.startswith(b"SETTLEMENT DATE|CUSIP|SYMBOL|"),
    crawl=Crawl(
        _half_months,
        refresh=None,
        priority=65,
        may_be_absent=while_recent(lambda params: date.fromisoformat(params["half_month"][:6] + "28"), 45),
        moves=True,
        index_page=INDEX_PAGES + "fails-deliver-data",
    ),
)
def fails_to_deliver(capture: Capture) -> Parsed:
    files = [capture.member(name) for name in capture.zip.namelist()] if capture.is_zip else [capture]
    for file in files:
        yield SYMBOL_EVIDENCE, _first_and_last_days(_counted_rows(file.body))


def _counted_rows(body: bytes) -> pl.DataFrame:
    table, _, trailer = body.partition(b"Trailer record count")
    rows = pl.read_csv(
        table, separator="|", quote_char=None, infer_schema=False, encoding="utf8-lossy", truncate_ragged_lines=True
    )
    if (count := re.match(rb"\s*(\d+)", trailer)) and int(count[1]) != rows.height:
        raise UnreadableFile(f"it has {rows.height:,} rows, but its trailer counts {int(count[1]):,}")
    return rows


def _first_and_last_days(rows: pl.DataFrame) -> pl.DataFrame:
    days = rows["SETTLEMENT DATE"].unique().to_frame().with_columns(date=iso_dates(pl.col("SETTLEMENT DATE")))
    pairs = rows.join(days, on="SETTLEMENT DATE", how="left", maintain_order="left").select(
        "date", evidence=pl.lit("fails_to_deliver"), cusip="CUSIP", symbol="SYMBOL", name="DESCRIPTION"
    )
    day, pair = pl.col("date"), ("cusip", "symbol")
    at_an_end = (day == day.min().over(pair)) | (day == day.max().over(pair))
    return pairs.filter(at_an_end).filter(~pl.col("symbol").str.contains(_SYMBOL_IN_TRANSITION))
