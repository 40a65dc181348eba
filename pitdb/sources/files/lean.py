"""QuantConnect's Lean: traded prices in one file, and their adjustment factors in another. Neither has a header."""

import re
from collections.abc import Callable
from pathlib import PurePath

import polars as pl

from pitdb.clock import calendar
from pitdb.datasets.identity import SYMBOL_EVIDENCE
from pitdb.datasets.prices import ACTIONS, BARS, COVERED_DAYS
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.files.daily_rows import require_daily, typed_rows, without_earlier_holders
from pitdb.sources.files.provider import FILES
from pitdb.sources.price_history import history
from pitdb.symbols import canonical
from pitdb.tabular import read_table

_PRICES = ("open", "high", "low", "close")
_BAR = (*_PRICES, "volume")
_PRICE_UNITS = 10_000
_FACTORS = ("price_factor", "split_factor", "last_close")
_MIN_FACTOR_CHANGE = 1e-5


def _begins(pattern: bytes) -> Callable[[Capture], bool]:
    return lambda capture: re.match(rb"(19|20)\d{6}" + pattern + rb"\s", capture.head) is not None


def _read(capture: Capture, columns: tuple[str, ...]) -> pl.DataFrame:
    symbol = capture.params.get("symbol") or PurePath(capture.name).stem  # Lean names each file after its symbol.
    return read_table(capture.body, (), headerless=("date", *columns)).with_columns(symbol=canonical(pl.lit(symbol)))


@endpoint(FILES, yields=(BARS,), recognises=_begins(rb" \d\d:\d\d(,\d+){5}"), symbols_of="capture_day")
def lean_prices(capture: Capture) -> Parsed:
    rows = typed_rows(_read(capture, _BAR), _BAR)
    require_daily(rows)
    return history(without_earlier_holders(rows).with_columns(pl.col(_PRICES) / _PRICE_UNITS), "raw")


@endpoint(FILES, yields=(ACTIONS, COVERED_DAYS), recognises=_begins(rb"(,[\d.]+){3}"), symbols_of="capture_day")
def lean_factors(capture: Capture) -> Parsed:
    """A row's cumulative factors hold up to its date, which is the trading day before an ex-date."""
    rows = typed_rows(_read(capture, _FACTORS), _FACTORS)
    split = pl.col("split_factor").shift(-1) / pl.col("split_factor")
    paid_out = 1 - pl.col("price_factor") / pl.col("price_factor").shift(-1)
    changes = {
        "split": ((split - 1).abs(), split.round_sig_figs(5)),
        "dividend": (paid_out, (paid_out * pl.col("last_close") / split).round(4)),
    }
    # The file does not say when it was made, and its last row is dated 2050: the row before is all that is sure.
    is_past = pl.col("date") <= capture.day
    ex_date = calendar.trading_days_after(pl.col("date"))
    for kind, (size, value) in changes.items():
        events = rows.select("symbol", "problem", ex_date=ex_date, kind=pl.lit(kind), value=value, size=size)
        yield ACTIONS, events.filter((pl.col("size") > _MIN_FACTOR_CHANGE) | pl.col("problem").is_not_null())
        span = {"kind": pl.lit(kind), "start_date": pl.min("date"), "end_date": ex_date.max().clip(None, capture.day)}
        yield COVERED_DAYS, rows.filter(is_past).group_by("symbol").agg(**span)


@endpoint(FILES, yields=(SYMBOL_EVIDENCE,), recognises=_begins(rb",[a-z][a-z.]*(,[A-Z]+)?"))
def lean_symbols(capture: Capture) -> Parsed:
    """A row names the symbol that held up to its date."""
    rows = typed_rows(_read(capture, ("held",)), ()).select(
        evidence=pl.lit("symbol_change"),
        date=calendar.trading_days_after(pl.col("date")),
        old_symbol=canonical(pl.col("held")),
        symbol=canonical(pl.col("held").shift(-1)),
    )
    yield SYMBOL_EVIDENCE, rows.filter(pl.col("symbol") != pl.col("old_symbol"))
