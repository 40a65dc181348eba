"""One day's option chain, asked for only on the days around earnings reports."""

from collections.abc import Iterable

import polars as pl

from pitdb.datasets.options import CONTRACT_QUOTES
from pitdb.sources.alphavantage.provider import ALPHA_VANTAGE, QUERY
from pitdb.sources.alphavantage.replies import has_field, read_rows
from pitdb.sources.capture import Capture
from pitdb.sources.chain_days import missing_chain_days
from pitdb.sources.crawling import Crawl, Params, Scope
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.option_symbols import adjusted_contract
from pitdb.symbols import canonical

_CONTRACT = ("contractID", "symbol", "date", "expiration", "strike", "type")
_QUOTE = ("bid", "ask", "last", "volume", "open_interest")
_FIRST_YEAR = 2008


def _days_around_reports(scope: Scope) -> Iterable[Params]:
    days = missing_chain_days(scope).filter(pl.col("date").dt.year() >= _FIRST_YEAR, pl.col("date") < scope.today)
    return days.cast(pl.String).iter_rows(named=True)


@endpoint(
    ALPHA_VANTAGE,
    f"{QUERY}HISTORICAL_OPTIONS&symbol={{symbol}}",
    yields=(CONTRACT_QUOTES,),
    recognises=lambda capture: has_field("contractID")(capture) and b"Realtime Options" not in capture.head,
    crawl=Crawl(_days_around_reports, refresh=None, priority=60, paid=True),
)
def historical_options(capture: Capture) -> Parsed:
    rows = read_rows(capture, _CONTRACT + _QUOTE).rename({"expiration": "expiry", "type": "option_type"})
    problem = adjusted_contract(pl.col("contractID"))
    yield CONTRACT_QUOTES, rows.with_columns(canonical(pl.col("symbol")), problem=problem)
