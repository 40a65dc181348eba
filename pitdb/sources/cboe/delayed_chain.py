"""Cboe's delayed chain: no key and no history, so a day that is not fetched that evening is lost."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

import msgspec
import polars as pl

from pitdb.clock import calendar
from pitdb.clock.availability import at_open_interest_publication
from pitdb.datasets.options import CONTRACT_QUOTES
from pitdb.sources.capture import Capture
from pitdb.sources.chain_days import missing_chain_days
from pitdb.sources.crawling import DAILY, Crawl, Params, Scope
from pitdb.sources.endpoint import Cause, Parsed, Provider, Refusal, endpoint
from pitdb.sources.option_symbols import adjusted_contract, contract_terms
from pitdb.symbols import canonical_symbol


def _refusal(status: int, head: bytes) -> Refusal | None:
    is_unknown = status == 403 and b"AccessDenied" in head
    return Refusal(Cause.UNKNOWN, "Cboe lists no options on the symbol") if is_unknown else None


CBOE = Provider(
    "cboe",
    "Cboe",
    per_minute=30,
    terms="Cboe prohibits automated downloads of its option chains, and says that it blocks addresses.",
    is_opt_in=True,
    refusal=_refusal,
)


_DELAY = timedelta(minutes=15)
_CONTRACT = pl.Schema(
    {"option": pl.String} | dict.fromkeys(("bid", "ask", "last_trade_price", "volume", "open_interest"), pl.Float64)
)


class _Chain(msgspec.Struct):
    symbol: str
    close: float | None
    last_trade_time: datetime
    options: msgspec.Raw


class _Reply(msgspec.Struct):
    timestamp: datetime
    data: _Chain


def _reporting_now(scope: Scope) -> Iterable[Params]:
    latest = calendar.trading_day_on_or_before(pl.lit(scope.today))
    return missing_chain_days(scope).filter(pl.col("date") == latest).select("symbol").iter_rows(named=True)


@endpoint(
    CBOE,
    "https://cdn-api.cboe.com/api/global/delayed_quotes/options/{symbol}.json",
    "https://cdn.cboe.com/api/global/delayed_quotes/options/{symbol}.json",
    yields=(CONTRACT_QUOTES,),
    recognises=lambda capture: capture.is_json and b'"option"' in capture.head and b'"theo"' in capture.head,
    crawl=Crawl(_reporting_now, refresh=DAILY, priority=55),
)
def delayed_chain(capture: Capture) -> Parsed:
    reply = capture.json(_Reply)
    day, taken_at = pl.lit(reply.data.last_trade_time.date()), reply.timestamp.replace(tzinfo=UTC)
    is_early = calendar.close_of(day) > taken_at - _DELAY
    too_early = pl.when(is_early).then(pl.lit("the chain was captured before the close"))
    # An evening's chain has that day's quotes but the previous day's open interest.
    is_out = at_open_interest_publication(day).at <= taken_at
    contract = pl.col("option")
    quotes = pl.read_json(bytes(reply.data.options), schema=_CONTRACT).with_columns(
        *contract_terms(contract),
        symbol=pl.lit(canonical_symbol(reply.data.symbol.lstrip("_^"))),
        date=day,
        last="last_trade_price",
        open_interest_date=pl.when(is_out).then(day).otherwise(calendar.trading_days_before(day)),
        underlying_close=pl.lit(reply.data.close, pl.Float64),
        problem=pl.coalesce(too_early, adjusted_contract(contract)),
    )
    yield CONTRACT_QUOTES, quotes
