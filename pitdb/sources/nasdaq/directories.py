"""The symbol directories: everything that is listed on a US exchange today. They have no CIK and no history."""

import re
from datetime import date

import polars as pl

from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl, once
from pitdb.sources.endpoint import Parsed, Provider, endpoint
from pitdb.symbols import canonical

NASDAQ = Provider("nasdaq", "Nasdaq Trader")

_FOLDER = "https://www.nasdaqtrader.com/dynamic/SymDir/"
_TRAILER = re.compile(rb"^File Creation Time: (\d\d)(\d\d)(\d{4}).*", re.MULTILINE)
_EXCHANGES = {
    "N": "NYSE",
    "A": "NYSE American",
    "P": "NYSE Arca",
    "Z": "Cboe",
    "V": "IEX",
    "M": "NYSE Texas",
    "F": "TXSE",
}


@endpoint(
    NASDAQ,
    f"{_FOLDER}nasdaqlisted.txt",
    yields=(SYMBOL_EVIDENCE,),
    recognises=lambda capture: capture.head.startswith(b"Symbol|Security Name|Market Category|"),
    crawl=Crawl(once, refresh=DAILY, priority=11),
)
def nasdaq_listed(capture: Capture) -> Parsed:
    yield SYMBOL_EVIDENCE, _listed(capture, "Symbol", pl.lit("NASDAQ"))


@endpoint(
    NASDAQ,
    f"{_FOLDER}otherlisted.txt",
    yields=(SYMBOL_EVIDENCE,),
    recognises=lambda capture: capture.head.startswith(b"ACT Symbol|Security Name|Exchange|"),
    crawl=Crawl(once, refresh=DAILY, priority=11),
)
def other_listed(capture: Capture) -> Parsed:
    """Of its three spellings, only the tape's tells a class A share from a series A warrant."""
    yield SYMBOL_EVIDENCE, _listed(capture, "CQS Symbol", pl.col("Exchange").replace(_EXCHANGES))


def _listed(capture: Capture, symbol: str, exchange: pl.Expr) -> pl.DataFrame:
    trailer = _TRAILER.search(capture.body)
    body = capture.body[: trailer.start()] if trailer else capture.body
    rows = pl.read_csv(body, separator="|", quote_char=None, infer_schema=False, encoding="utf8-lossy")
    is_fund = pl.col("ETF") == "Y" if "ETF" in rows.columns else pl.lit(False)
    return rows.filter(pl.col("Test Issue").ne_missing("Y")).select(
        evidence=pl.lit("directory"),
        symbol=canonical(pl.col(symbol)),
        date=date(int(trailer[3]), int(trailer[1]), int(trailer[2])) if trailer else capture.day,
        name="Security Name",
        exchange=exchange,
        kind=pl.when(is_fund).then(pl.lit("fund")),
    )
