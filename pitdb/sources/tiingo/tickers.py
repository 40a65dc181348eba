"""The first and last day of each ticker's history. A renamed stock stands under its last ticker and exchange."""

import polars as pl

from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import MONTHLY, Crawl, once
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.tiingo.provider import TIINGO
from pitdb.symbols import canonical

_HEADER = b"ticker,exchange,assetType,priceCurrency,startDate,endDate"
_MEMBER = "supported_tickers.csv"
_US_EXCHANGES = r"^(NYSE|NASDAQ|AMEX|BATS)"
_LONGEST_LAG = pl.duration(days=10)
"""A history that ends this near the list's newest may be only late."""


@endpoint(
    TIINGO,
    "https://apimedia.tiingo.com/docs/tiingo/daily/supported_tickers.zip",
    yields=(SYMBOL_EVIDENCE,),
    recognises=lambda capture: (
        capture.head.startswith(_HEADER) or (capture.is_zip and _MEMBER in capture.zip.NameToInfo)
    ),
    crawl=Crawl(once, refresh=MONTHLY, priority=12),
    needs_key=False,
)
def supported_tickers(capture: Capture) -> Parsed:
    """The dated stocks and ETFs of US exchanges. Other countries, mutual funds and OTC stocks are left out."""
    file = capture.member(_MEMBER) if capture.is_zip else capture
    last = pl.col("endDate").str.to_date("%F", strict=False)
    rows = pl.read_csv(file.body, infer_schema=False).filter(
        pl.col("exchange").str.contains(_US_EXCHANGES),
        pl.col("assetType").is_in(["Stock", "ETF"]),
        pl.col("priceCurrency") == "USD",
        pl.col("startDate").is_not_null(),
        last <= capture.day,
    )
    has_ended = last < last.max() - _LONGEST_LAG
    evidence = rows.select(
        "exchange",
        evidence=pl.when(has_ended).then(pl.lit("dated_delisting")).otherwise(pl.lit("dated_listing")),
        symbol=canonical(pl.col("ticker")),
        kind=pl.when(assetType="ETF").then(pl.lit("fund")),
        date=last,
        listed_on="startDate",
    )
    yield SYMBOL_EVIDENCE, evidence
