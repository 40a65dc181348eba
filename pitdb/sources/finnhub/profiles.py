"""What Finnhub knows only as of today."""

import msgspec
import polars as pl

from pitdb.datasets.profiles import METRICS, PROFILES
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import MONTHLY, Crawl, each_symbol, each_watched_symbol
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.finnhub.provider import API, FINNHUB
from pitdb.sources.records import has_fields, read_records
from pitdb.sources.wide_records import metrics
from pitdb.symbols import canonical_symbol

_PROFILE = {
    "symbol": "ticker",
    "name": "name",
    "exchange": "exchange",
    "country": "country",
    "currency": "currency",
    "industry": "finnhubIndustry",
    "website": "weburl",
}
_IN_MILLIONS = r"^(market_capitalization|enterprise_value|share_outstanding|.*average_trading_volume)$"


class _Metrics(msgspec.Struct):
    metric: dict[str, object]
    symbol: str | None = None


@endpoint(
    FINNHUB,
    f"{API}stock/profile2?symbol={{symbol}}",
    yields=(PROFILES, METRICS),
    recognises=has_fields("finnhubIndustry"),
    crawl=Crawl(each_symbol, refresh=MONTHLY, priority=78),
)
def profile(capture: Capture) -> Parsed:
    record = capture.json(dict[str, object])
    symbol = _symbol_asked(capture, record.get("ticker"))
    yield PROFILES, read_records(capture, _PROFILE).with_columns(symbol=pl.lit(symbol))
    yield METRICS, _of_the_symbol_asked(capture, record | {"symbol": record.get("ticker")}, without=("phone",))


@endpoint(
    FINNHUB,
    f"{API}stock/metric?symbol={{symbol}}&metric=all",
    yields=(METRICS,),
    recognises=has_fields("metric", "52WeekHigh"),
    crawl=Crawl(each_watched_symbol, refresh=MONTHLY, priority=85),
)
def key_metrics(capture: Capture) -> Parsed:
    """Its `series` of past ratios is left out: they are restated, and `fundamentals` gives them as first filed."""
    reply = capture.json(_Metrics)
    yield METRICS, _of_the_symbol_asked(capture, {**reply.metric, "symbol": reply.symbol})


@endpoint(
    FINNHUB,
    f"{API}stock/price-target?symbol={{symbol}}",
    yields=(METRICS,),
    recognises=has_fields("targetMean"),
    crawl=Crawl(each_symbol, refresh=MONTHLY, priority=85, paid=True),
)
def price_target_consensus(capture: Capture) -> Parsed:
    yield METRICS, metrics([capture.json(dict[str, object])], {"symbol": "symbol"})


@endpoint(
    FINNHUB,
    f"{API}stock/earnings?symbol={{symbol}}",
    yields=(METRICS,),
    recognises=has_fields("actual", "period", "surprisePercent"),
    crawl=Crawl(each_symbol, refresh=3 * MONTHLY, priority=92),
)
def earnings_surprises(capture: Capture) -> Parsed:
    """They date no report: there is no day for it, and the period can be a quarter off."""
    fields = {"symbol": "symbol", "date": "period", "eps_actual": "actual", "eps_estimate": "estimate"}
    yield METRICS, read_records(capture, fields).unpivot(index=["symbol", "date"], variable_name="metric")


def _symbol_asked(capture: Capture, named: object) -> str:
    return canonical_symbol(capture.params.get("symbol") or capture.symbol(str(named or "")))


def _of_the_symbol_asked(capture: Capture, record: dict[str, object], without: tuple[str, ...] = ()) -> pl.DataFrame:
    """The metrics. For an ADR such as TSM they are those of the home listing, `2330.TW`, and are logged."""
    symbol, named = _symbol_asked(capture, record["symbol"]), record["symbol"]
    rows = _in_whole_units(metrics([record | {"symbol": symbol}], {"symbol": "symbol"}, without))
    if record.get("currency", "USD") == "USD" and (not named or canonical_symbol(str(named)) == symbol):
        return rows
    return rows.with_columns(problem=pl.lit("the figure is of another listing, or in another currency"))


def _in_whole_units(rows: pl.DataFrame) -> pl.DataFrame:
    value = pl.col("value")
    whole = pl.when(pl.col("metric").str.contains(_IN_MILLIONS)).then((value * 1e6).round()).otherwise(value)
    return rows.with_columns(whole)
