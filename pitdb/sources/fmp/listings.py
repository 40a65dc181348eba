"""Delisted companies and changes of symbol. Only the documentation's samples of these have been seen."""

import polars as pl

from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, WEEKLY, Crawl
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.fmp.provider import FIRST_PAGE, FMP, STABLE, is_listed_abroad, next_page
from pitdb.sources.records import has_fields, read_records
from pitdb.symbols import canonical

_ALL_CHANGES = "100000"


@endpoint(
    FMP,
    f"{STABLE}delisted-companies",
    yields=(SYMBOL_EVIDENCE,),
    recognises=has_fields("delistedDate"),
    crawl=Crawl(lambda scope: [FIRST_PAGE], refresh=WEEKLY, priority=70, follow=next_page("delisted_companies")),
)
def delisted_companies(capture: Capture) -> Parsed:
    fields = {"exchange": "exchange", "listed_on": "ipoDate", "delisted_on": "delistedDate"}
    rows = _domestic(capture, {"ticker": "symbol", **fields})
    undated = pl.when(pl.col("delisted_on").is_null()).then(pl.lit("delisted_on is missing"))
    yield SYMBOL_EVIDENCE, rows.with_columns(evidence=pl.lit("vendor_delisting"), date=capture.day, problem=undated)


@endpoint(
    FMP,
    f"{STABLE}symbol-change",
    yields=(SYMBOL_EVIDENCE,),
    recognises=has_fields("oldSymbol", "newSymbol"),
    crawl=Crawl(lambda scope: [{"limit": _ALL_CHANGES}], refresh=DAILY, priority=12),
)
def symbol_change(capture: Capture) -> Parsed:
    rows = _domestic(capture, {"ticker": "newSymbol", "old_symbol": "oldSymbol", "date": "date"})
    yield SYMBOL_EVIDENCE, rows.with_columns(canonical(pl.col("old_symbol")), evidence=pl.lit("symbol_change"))


def _domestic(capture: Capture, fields: dict[str, str]) -> pl.DataFrame:
    is_foreign = is_listed_abroad(pl.col("ticker")).fill_null(False)
    rows = read_records(capture, {"name": "companyName", **fields})
    return rows.filter(~is_foreign).with_columns(symbol=canonical(pl.col("ticker")))
