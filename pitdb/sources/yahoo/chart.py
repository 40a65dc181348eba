"""Yahoo's chart JSON. Its prices are adjusted for every split up to the download, but it lists only its window's."""

from datetime import UTC, datetime

import msgspec
import polars as pl

from pitdb.clock import calendar
from pitdb.clock.instants import as_day, day_of
from pitdb.datasets.prices import ACTIONS, BARS, COVERED_DAYS, SPLIT_ADJUSTED_FILES
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Cause, Parsed, Provider, Refusal, endpoint
from pitdb.sources.price_history import actions_beside_bars, history, later_splits
from pitdb.sources.records import has_fields
from pitdb.symbols import canonical_symbol

_FLOAT32_DIGITS = 7


def _refusal(status: int, head: bytes) -> Refusal | None:
    is_error = head.replace(b" ", b"").replace(b"\n", b"").startswith(b'{"chart":{"result":null')
    return Refusal(Cause.UNKNOWN, "Yahoo has no data for the symbol, as for any that is delisted") if is_error else None


YAHOO = Provider("yahoo", "Yahoo", refusal=_refusal)


class _Meta(msgspec.Struct, rename="camel"):
    symbol: str
    data_granularity: str
    regular_market_time: int
    currency: str | None = None


class _Event(msgspec.Struct):
    date: int
    amount: float = 0
    numerator: float = 1
    denominator: float = 1


class _Chart(msgspec.Struct):
    meta: _Meta
    indicators: dict[str, list[dict[str, list[float | None]]]]
    timestamp: list[int] = []
    events: dict[str, dict[str, _Event]] = {}


class _Results(msgspec.Struct):
    result: list[_Chart]


class _Reply(msgspec.Struct):
    chart: _Results


@endpoint(
    YAHOO,
    *(f"https://query{number}.finance.yahoo.com/v8/finance/chart/{{symbol}}" for number in (1, 2)),
    yields=(BARS, SPLIT_ADJUSTED_FILES, ACTIONS, COVERED_DAYS),
    recognises=has_fields("chart", "exchangeTimezoneName"),
    symbols_of="capture_day",
)
def chart(capture: Capture) -> Parsed:
    """Traded prices and dividends where the window lists splits and ends with the download; else adjusted prices."""
    given = capture.json(_Reply).chart.result[0]
    rows, quoted_at = _days(given), datetime.fromtimestamp(given.meta.regular_market_time, UTC)
    is_early = calendar.close_of(pl.col("date")) > quoted_at + pl.duration(minutes=1)
    rows = rows.with_columns(problem=pl.when(is_early).then(pl.lit("the bar was captured before the close")))
    asked = capture.params.get("events", "")
    lists_splits = "split" in asked or "splits" in given.events
    if lists_splits:
        yield from actions_beside_bars(rows, "split", "split")
    if not (lists_splits and rows["date"].max() == as_day(quoted_at)):
        yield from history(rows, "split", total="adjclose" if "adjclose" in rows else None)
        return
    prices = pl.col("open", "high", "low", "close", "dividend")
    traded = rows.with_columns(
        (prices * later_splits().over("symbol")).round_sig_figs(_FLOAT32_DIGITS - 1),
        (pl.col("volume") / later_splits().over("symbol")).round(),
    )
    yield from history(traded, "raw", total="adjclose" if "adjclose" in rows else None)
    if "div" in asked or "dividends" in given.events:
        yield from actions_beside_bars(traded, "dividend", "dividend")


def _days(given: _Chart) -> pl.DataFrame:
    if given.meta.data_granularity != "1d":
        raise UnreadableFile(f"its bars are of {given.meta.data_granularity}, and pitdb takes daily prices only")
    if given.meta.currency != "USD":
        raise UnreadableFile(f"its prices are in {given.meta.currency}, and pitdb has US stocks only")
    if not given.timestamp:
        raise UnreadableFile("it has no bars")
    figures = {name: values for (series,) in given.indicators.values() for name, values in series.items()}
    day = day_of(pl.from_epoch(pl.lit(pl.Series(given.timestamp))).dt.replace_time_zone("UTC"))
    rows = pl.DataFrame(figures, dict.fromkeys(figures, pl.Float64)).with_columns(date=day)

    def on_its_day(name: str, values: dict[int, float]) -> pl.Expr:
        by_day = {as_day(datetime.fromtimestamp(at, UTC)): value for at, value in values.items()}
        return pl.col("date").replace_strict(by_day, default=None, return_dtype=pl.Float64).alias(name)

    splits, dividends = (given.events.get(name, {}).values() for name in ("splits", "dividends"))
    return rows.unique("date", keep="first", maintain_order=True).with_columns(
        on_its_day("split", {event.date: event.numerator / event.denominator for event in splits}),
        on_its_day("dividend", {event.date: event.amount for event in dividends}),
        symbol=pl.lit(canonical_symbol(given.meta.symbol)),
    )
