"""The SEC's ticker files. They link a symbol to a CIK on the day of capture, and prove no listing."""

import re

import msgspec
import polars as pl

from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl, once
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.sec.provider import SEC
from pitdb.symbols import canonical

_Cell = str | int | None


class _Columnar(msgspec.Struct):
    fields: list[str]
    data: list[list[_Cell]]


@endpoint(
    SEC,
    "https://www.sec.gov/files/company_tickers.json",
    yields=(SYMBOL_EVIDENCE,),
    recognises=lambda capture: capture.is_json and b'"cik_str"' in capture.head,
)
def company_tickers(capture: Capture) -> Parsed:
    listed = capture.json(dict[str, dict[str, _Cell]])
    rows = pl.DataFrame(list(listed.values()), schema=dict.fromkeys(("cik_str", "ticker", "title"), pl.String))
    yield SYMBOL_EVIDENCE, _evidence(rows.rename({"cik_str": "cik", "title": "name"}), "ticker_file", capture)


@endpoint(
    SEC,
    "https://www.sec.gov/files/company_tickers_exchange.json",
    yields=(SYMBOL_EVIDENCE,),
    recognises=lambda capture: bool(re.match(rb'\s*\{\s*"fields"\s*:\s*\[\s*"cik",\s*"name"', capture.head)),
    crawl=Crawl(once, refresh=DAILY, priority=10),
)
def company_tickers_exchange(capture: Capture) -> Parsed:
    listed = capture.json(_Columnar)
    rows = pl.DataFrame(listed.data, schema=dict.fromkeys(listed.fields, pl.String), orient="row")
    yield SYMBOL_EVIDENCE, _evidence(rows, "ticker_file", capture)


@endpoint(
    SEC,
    "https://www.sec.gov/include/ticker.txt",
    yields=(SYMBOL_EVIDENCE,),
    recognises=lambda capture: bool(re.match(rb"([a-z][\w.-]*\t\d+\r?\n){3}", capture.head)),
)
def ticker_txt(capture: Capture) -> Parsed:
    """Ticker and CIK pairs that run years behind, so the file is never crawled and its evidence ranks last."""
    rows = pl.read_csv(
        capture.body, separator="\t", has_header=False, new_columns=["ticker", "cik"], infer_schema=False
    )
    yield SYMBOL_EVIDENCE, _evidence(rows, "stale_ticker_file", capture)


def _evidence(rows: pl.DataFrame, kind: str, capture: Capture) -> pl.DataFrame:
    return rows.with_row_index("position").with_columns(
        symbol=canonical(pl.col("ticker")), evidence=pl.lit(kind), date=capture.day
    )
