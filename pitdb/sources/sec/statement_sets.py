"""The Financial Statement Data Sets: a quarter's filings by every company, in the old layout or the reprocessed one.

Like companyfacts, only consolidated figures under standard tags are taken. `prevrpt` is look-ahead bias: not read.
"""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import count

import polars as pl

from pitdb.clock.instants import from_new_york
from pitdb.datasets.facts import FACTS
from pitdb.datasets.filings import FILING_ENTRIES
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.industries import FILING_INDUSTRIES
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.compact_dates import iso_dates
from pitdb.sources.crawling import Crawl, Params, Scope
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.sec.data_sets import pieces_of
from pitdb.sources.sec.document_names import symbols_in_names
from pitdb.sources.sec.provider import SEC

_FIRST_SET_DAY = date(2009, 4, 1)
"""The SEC has a set for the quarter before, with no rows."""

_LONGEST_HEADER_BYTES = 8192
_FILING_COLUMNS = {"adsh": "accession"} | {
    name: name for name in ("cik", "sic", "form", "filed", "accepted", "instance")
}
_NUMBER_COLUMNS = {"adsh": "accession", "tag": "concept", "uom": "unit"} | {
    name: name for name in ("version", "coreg", "ddate", "qtrs", "value")
}


def quarters_before(today: date, since: date = _FIRST_SET_DAY) -> Iterator[Params]:
    """The quarters that have ended, newest first, back to the one that holds `since`."""
    first = max(since, _FIRST_SET_DAY)
    for number in count(today.year * 4 + (today.month - 1) // 3 - 1, -1):
        year, quarter = divmod(number, 4)
        if (year, quarter) < (first.year, (first.month - 1) // 3):
            return
        yield {"quarter": f"{year}q{quarter + 1}"}


def _each_quarter(scope: Scope) -> Iterable[Params]:
    return quarters_before(scope.today, scope.since) if scope.whole_market else ()


def _is_newest(params: Params, today: date) -> bool:
    return params["quarter"] == next(quarters_before(today))["quarter"]


@endpoint(
    SEC,
    "https://www.sec.gov/files/dera/data/financial-statement-data-sets/{quarter}.zip",
    yields=(FACTS, FILING_ENTRIES, FILING_INDUSTRIES, SYMBOL_EVIDENCE),
    recognises=lambda capture: capture.is_zip and {"sub.txt", "num.txt"} <= capture.zip.NameToInfo.keys(),
    crawl=Crawl(_each_quarter, refresh=None, priority=27, all_or_none=True, may_be_absent=_is_newest),
)
def statement_data_set(capture: Capture) -> Parsed:
    if missing := {"sub.txt", "num.txt"} - capture.zip.NameToInfo.keys():
        raise UnreadableFile(f"the zip has no {' or '.join(sorted(missing))}")
    # Only the reprocessed layout has segments, and only it quotes its fields.
    with capture.zip.open("num.txt") as file:
        is_reprocessed = b"\tsegments\t" in file.readline(_LONGEST_HEADER_BYTES)
    filings = pl.concat(_read(capture, "sub.txt", _FILING_COLUMNS, is_reprocessed))
    filings, fact_count = filings.with_columns(filing_date=iso_dates(pl.col("filed"))), 0
    filed = filings.select("accession", "cik", "form", "filing_date").unique("accession", keep="first")
    columns = _NUMBER_COLUMNS | ({"segments": "segments"} if is_reprocessed else {})
    for facts in map(_facts, _read(capture, "num.txt", columns, is_reprocessed)):
        fact_count += facts.height
        yield FACTS, facts.join(filed, on="accession", how="left", maintain_order="left")
    if filings.is_empty() or not fact_count:
        raise UnreadableFile("the data set has no rows")
    yield FILING_ENTRIES, _entries(filings)
    if "instance" in filings:
        yield SYMBOL_EVIDENCE, symbols_in_names(filings, "instance")
    yield FILING_INDUSTRIES, filings.drop_nulls("sic").select(*FILING_INDUSTRIES.columns)


def _read(capture: Capture, member: str, names: dict[str, str], is_quoted: bool) -> Iterator[pl.DataFrame]:
    return (
        piece.select(pl.selectors.by_name(*names, require_all=False)).rename(names, strict=False).collect()
        for piece in pieces_of(capture, member, is_quoted=is_quoted)
    )


def _facts(numbers: pl.DataFrame) -> pl.DataFrame:
    is_consolidated = pl.all_horizontal(pl.col("^(coreg|segments)$").fill_null("") == "")
    quarters = pl.col("qtrs").cast(pl.UInt8, strict=False).cast(pl.Int32)
    last_month = pl.col("ddate").str.to_date("%Y%m%d", strict=False).dt.month_start()
    taxonomy = pl.col("version").str.split("/").list.first().replace("ifrs", "ifrs-full")
    return numbers.filter(
        is_consolidated, pl.col("version").ne_missing(pl.col("accession")), pl.col("value").is_not_null()
    ).select(
        "accession",
        "concept",
        "unit",
        "value",
        taxonomy=taxonomy,
        period_start=pl.when(quarters > 0).then(last_month.dt.offset_by(pl.format("{}mo", 1 - 3 * quarters))),
        period_end=iso_dates(pl.col("ddate")),
        has_rounded_dates=True,
        problem=pl.when(quarters.is_null()).then(pl.lit("qtrs is not a number of quarters")),
    )


def _entries(filings: pl.DataFrame) -> pl.DataFrame:
    """The filings with their acceptance times, half a minute late because the stamp is rounded to the minute."""
    written = pl.col("accepted").str.head(19).str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", strict=False)
    return filings.select(
        "cik",
        "accession",
        "form",
        "filing_date",
        accepted_at=from_new_york(written + pl.duration(seconds=30)),
        accepted_as_written="accepted",
        clock=pl.when(written.is_null()).then(pl.lit("date_only")).otherwise(pl.lit("data_set")),
    )
