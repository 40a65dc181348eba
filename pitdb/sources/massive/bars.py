"""Daily bars under the ticker of their day: the market's for a day, a ticker's for a year, or a flat file's."""

from collections.abc import Iterator
from datetime import date

import msgspec
import polars as pl

from pitdb.clock import calendar
from pitdb.clock.instants import day_of
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.prices import BARS, SPLIT_ADJUSTED_FILES
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl, Params, Scope, while_recent
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.massive.provider import MASSIVE, first_day, on_both_hosts
from pitdb.sources.price_history import history, require_daily_dates
from pitdb.sources.records import has_fields, read_records
from pitdb.symbols import canonical

_FIELDS = {"open": "o", "high": "h", "low": "l", "close": "c", "volume": "v", "time": "t", "ticker": "T"}
_TEST_TICKERS = r"^(Z[A-Z]ZZT|[A-Z]TEST|ZBZX|ZEXIT|ZIEXT|ZXIET|ZVV|CBO|CBX|IGZ)(\.|$)"
_YIELDS = (BARS, SPLIT_ADJUSTED_FILES, SYMBOL_EVIDENCE)
_AS_TRADED = {"adjusted": "false"}


class _Reply(msgspec.Struct):
    adjusted: bool = True
    ticker: str | None = None


def _market_days(scope: Scope) -> Iterator[Params]:
    """A free plan has a day only once it is over."""
    last = scope.crawl_day if scope.is_paid else scope.today - DAILY
    days = calendar.sessions().filter(pl.col("date").is_between(max(scope.since, first_day(scope)), last))["date"]
    return ({"day": str(day), **_AS_TRADED} for day in days.reverse() if scope.whole_market)


def _years(scope: Scope) -> Iterator[Params]:
    """A range that starts before the plan's first day is cut to it."""
    years = () if scope.whole_market else range(scope.today.year, first_day(scope).year - 1, -1)
    for year in years:
        span = {"size": "1", "unit": "day", "first": f"{year}-01-01", "last": f"{year}-12-31"}
        yield from ({"symbol": symbol, **span, **_AS_TRADED} for symbol in scope.symbols)


@endpoint(
    MASSIVE,
    *on_both_hosts("v2/aggs/grouped/locale/us/market/stocks/{day}", "v2/aggs/grouped/locale/US/market/STOCKS/{day}"),
    yields=_YIELDS,
    recognises=has_fields("queryCount", "T"),
    crawl=Crawl(
        _market_days,
        refresh=None,
        priority=30,
        in_bulk=True,
        may_be_absent=while_recent(lambda params: date.fromisoformat(params["day"]), 4),
    ),
)
def market_day(capture: Capture) -> Parsed:
    return _from_a_reply(capture)


@endpoint(
    MASSIVE,
    *on_both_hosts("v2/aggs/ticker/{symbol}/range/{size}/{unit}/{first}/{last}"),
    yields=_YIELDS,
    recognises=has_fields("queryCount", "ticker", without="T"),
    crawl=Crawl(
        _years, refresh=DAILY, settles_on=lambda params: date.fromisoformat(params["last"]), priority=30, in_bulk=True
    ),
)
def ticker_bars(capture: Capture) -> Parsed:
    if (capture.params.get("size", "1"), capture.params.get("unit", "day")) != ("1", "day"):
        raise UnreadableFile("its bars are not daily, and pitdb takes daily prices only")
    return _from_a_reply(capture)


@endpoint(
    MASSIVE,
    yields=_YIELDS,
    recognises=lambda capture: capture.head.startswith(b"ticker,volume,open,close,high,low,window_start"),
)
def flat_file(capture: Capture) -> Parsed:
    rows = pl.read_csv(capture.body, infer_schema=False)
    return _bars(rows.with_columns(time=pl.col("window_start").cast(pl.Int64) // 1_000_000), "raw")


def _from_a_reply(capture: Capture) -> Parsed:
    reply, rows = capture.json(_Reply), read_records(capture, _FIELDS, under="results")
    rows = rows.with_columns(pl.col("ticker").fill_null(pl.lit(reply.ticker, pl.String)), pl.col("time").cast(pl.Int64))
    return _bars(rows, "split" if reply.adjusted else "raw")


def _bars(given: pl.DataFrame, basis: str) -> Parsed:
    """`time` is in milliseconds. A bar is also evidence that its ticker was in use that day."""
    day = day_of(pl.from_epoch("time", time_unit="ms").dt.replace_time_zone("UTC"))
    rows = given.with_columns(symbol=canonical(pl.col("ticker")), date=day)
    if rows.n_unique(["ticker", "time"]) > rows.n_unique(["ticker", "date"]):
        raise UnreadableFile("it has several bars a day, and pitdb takes daily prices only")
    require_daily_dates(rows["date"])
    is_test = pl.col("symbol").str.contains(_TEST_TICKERS)
    yield from history(rows.with_columns(problem=pl.when(is_test).then(pl.lit("it is a test ticker"))), basis)
    yield SYMBOL_EVIDENCE, rows.filter(~is_test).select("symbol", "date", evidence=pl.lit("daily_bar"))
