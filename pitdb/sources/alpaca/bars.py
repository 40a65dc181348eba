"""Daily bars of many symbols at once: as traded, and their fully adjusted twins."""

from datetime import date
from functools import partial

import msgspec
import polars as pl

from pitdb.datasets.prices import BARS, SPLIT_ADJUSTED_FILES
from pitdb.errors import UnreadableFile
from pitdb.sources.alpaca.provider import ALPACA, API, next_page
from pitdb.sources.alpaca.wanted import missing_bars
from pitdb.sources.capture import Capture
from pitdb.sources.crawling import DAILY, Crawl
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.price_history import history, require_daily_dates
from pitdb.sources.records import date_part, has_fields
from pitdb.symbols import canonical_column

BARS_A_PAGE = 10_000

_PATH = f"{API}v2/stocks/bars"
_FIELDS = {"t": "time", "o": "open", "h": "high", "l": "low", "c": "close", "v": "volume", "n": "trades"}
_BASES = {"raw": "raw", "split": "split", "all": "total", "dividend,split": "total", "dividend,spin-off,split": "total"}


class _Bar(msgspec.Struct, gc=False):
    t: str
    o: float
    h: float
    l: float  # noqa: E741
    c: float
    v: float
    n: int | None = None


class _Reply(msgspec.Struct):
    bars: dict[str, list[_Bar]] | None


def _asof(capture: Capture) -> date | None:
    """The day whose symbols were asked for. A dash turns that off, and each bar has its own day's."""
    asof = capture.params.get("asof")
    return None if asof == "-" else min(date.fromisoformat(asof), capture.day) if asof else capture.day


def _crawl(name: str, *, is_refreshed: bool) -> Crawl:
    """No `end` is sent: one that is under 15 minutes old is refused."""
    wanted = partial(missing_bars, endpoint=name, is_refreshed=is_refreshed)
    fixed = {"timeframe": "1Day", "feed": "sip", "limit": str(BARS_A_PAGE)}
    fixed |= {} if is_refreshed else {"adjustment": "all"}
    return Crawl(
        lambda scope: ({**fixed, **params} for params in wanted(scope)),
        refresh=DAILY,
        priority=30 if is_refreshed else 33,
        in_bulk=True,
        follow=next_page(name),
        may_be_absent=lambda params, today: False,
    )


@endpoint(
    ALPACA,
    _PATH,
    yields=(BARS, SPLIT_ADJUSTED_FILES),
    recognises=lambda capture: has_fields("bars")(capture) and capture.params.get("adjustment") != "all",
    symbols_of=_asof,
    crawl=_crawl("bars", is_refreshed=True),
)
def bars(capture: Capture) -> Parsed:
    return _bars(capture)


@endpoint(
    ALPACA,
    f"{_PATH}?adjustment=all",
    yields=(BARS,),
    recognises=lambda capture: has_fields("bars")(capture) and capture.params.get("adjustment") == "all",
    symbols_of=_asof,
    crawl=_crawl("adjusted_twins", is_refreshed=False),
)
def adjusted_twins(capture: Capture) -> Parsed:
    """Fetched once, beside the traded bars: their ratio gives the actions of the years that Alpaca's list lacks."""
    return _bars(capture)


def _bars(capture: Capture) -> Parsed:
    basis = _basis(capture)
    if capture.params.get("feed", "sip") not in ("sip", "otc"):
        raise UnreadableFile("its bars are of one exchange alone; ask for feed=sip")
    by_symbol = capture.json(_Reply).bars or {}
    values = [(symbol, *msgspec.structs.astuple(bar)) for symbol, its_bars in by_symbol.items() for bar in its_bars]
    schema = dict.fromkeys(("symbol", "time"), pl.String) | dict.fromkeys([*_FIELDS.values()][1:], pl.Float64)
    rows = pl.DataFrame(values, schema, orient="row")
    is_daily = capture.params.get("timeframe", "1Day").lower() in ("1day", "1d")
    if not (is_daily and rows["time"].str.contains(r"T0[45]:00:00Z$").all()):
        raise UnreadableFile("its bars are not daily, and pitdb takes daily prices only")
    is_filler = (pl.col("volume") == 0) & (pl.col("trades") == 0)
    rows = rows.with_columns(
        canonical_column(rows["symbol"]),
        date=date_part(pl.col("time")).str.to_date("%F", strict=False),
        problem=pl.when(is_filler).then(pl.lit("the bar is a filler, with no trade")),
    )
    if capture.url is None:
        require_daily_dates(rows["date"])
    return history(rows, basis)


def _basis(capture: Capture) -> str:
    if capture.url is None and "basis" not in capture.params:
        raise UnreadableFile("Alpaca writes traded and adjusted prices alike; pass --basis, or its URL with --list")
    adjustment = ",".join(sorted(capture.params.get("adjustment", "raw").split(",")))
    if adjustment not in _BASES:
        raise UnreadableFile(f"it is adjusted only for {adjustment}; ask for adjustment=raw, split or all")
    return _BASES[adjustment] if capture.url else capture.params["basis"]
