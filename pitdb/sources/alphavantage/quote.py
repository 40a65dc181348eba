"""The latest bar."""

import polars as pl

from pitdb.datasets.prices import BARS
from pitdb.errors import UnreadableFile
from pitdb.sources.alphavantage.provider import QUERY, current_symbol_endpoint
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl, each_symbol
from pitdb.sources.endpoint import Parsed
from pitdb.symbols import canonical

_FIELDS = ("symbol", "open", "high", "low", "price", "volume")


def _is_quote(capture: Capture) -> bool:
    return b'"Global Quote"' in capture.head or capture.head.startswith(",".join((*_FIELDS, "latestDay")).encode())


@current_symbol_endpoint(
    f"{QUERY}GLOBAL_QUOTE&symbol={{symbol}}",
    yields=(BARS,),
    recognises=_is_quote,
    crawl=Crawl(each_symbol, refresh=DAILY, priority=30, is_quote=True, is_spare=True),
)
def quote(capture: Capture) -> Parsed:
    """The daily series has the same bar, and calls are few."""
    if capture.is_json:
        fields = capture.json(dict[str, dict[str, str]])["Global Quote"]
        if not fields:
            raise UnreadableFile("the quote is empty, as for an unknown symbol")
        rows = pl.DataFrame({name.partition(". ")[2]: text for name, text in fields.items()})
        rows = rows.select(*_FIELDS, date="latest trading day")
    else:
        rows = pl.read_csv(capture.body, infer_schema=False).select(*_FIELDS, date="latestDay")
    yield BARS, rows.rename({"price": "close"}).with_columns(canonical(pl.col("symbol")))
