"""Flat tables of closing option quotes: iVolatility, DeltaNeutral, optionsDX, DoltHub, Cboe's and the like."""

import re

import polars as pl

from pitdb.clock import calendar
from pitdb.clock.availability import at_open_interest_publication
from pitdb.clock.instants import NEW_YORK
from pitdb.datasets.options import CONTRACT_QUOTES
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Parsed, endpoint
from pitdb.sources.files.provider import FILES
from pitdb.sources.option_symbols import OPTION_TYPES, adjusted_contract
from pitdb.symbols import canonical
from pitdb.tabular import header_of, read_table, to_dates, to_numbers

_SPELLINGS = {
    "symbol": ("underlying_symbol", "act_symbol", "underlying", "ticker", "symbol"),
    "date": ("quote_date", "session_date", "date"),
    "expiry": ("option_expiration", "expire_date", "expiration", "expiry"),
    "strike": ("strike",),
    "option_type": ("option_type", "call_put", "right", "type"),
    "contract": ("option_symbol", "optionroot", "option"),
    "bid": ("bid_eod", "bid"),
    "ask": ("ask_eod", "ask"),
    "last": ("last_trade_price", "last"),
    "volume": ("trade_volume", "volume"),
    "open_interest": ("open_interest",),
    "underlying_close": ("stock_price_close", "underlying_last"),
}
_ON_ONE_ROW = ("bid", "ask", "last", "volume")
_EXPECTED = (
    *(name for names in _SPELLINGS.values() for name in names),
    *(f"{side}_{name}" for side in "cp" for name in _ON_ONE_ROW),
    *("quote_time_hours", "theo"),
)
_NUMBERS = ("strike", "bid", "ask", "last", "volume", "open_interest", "underlying_close")
_LEAN_UNIVERSE = re.compile(rb"#expiry,strike,right,")


def _is_chain(capture: Capture) -> bool:
    """Alpha Vantage's own CSV, which has a `contractID`, belongs to its endpoint."""
    names = header_of(capture.file, _EXPECTED)
    return "strike" in names and not names.isdisjoint(_SPELLINGS["expiry"]) and b"contractID," not in capture.head[:20]


@endpoint(FILES, yields=(CONTRACT_QUOTES,), recognises=_is_chain)
def option_table(capture: Capture) -> Parsed:
    if _LEAN_UNIVERSE.match(capture.head):
        raise UnreadableFile("Lean's option universes have no bids or asks")
    table = _one_contract_a_row(read_table(capture.body, _EXPECTED))
    found = {ours: name for ours, names in _SPELLINGS.items() for name in reversed(names) if name in table.columns}
    if lacking := [name for name in ("date", "option_type", "bid", "ask") if name not in found]:
        raise UnreadableFile(f"the option table has no column for: {', '.join(lacking)}")
    text = table.select(**found)
    # Read together, since one day's 8/7/2014 cannot tell day from month, but its expiries can.
    days = to_dates(text.unpivot(["date", "expiry"], value_name="day"), "day")
    rows = text.with_columns(
        days.head(text.height).alias("date"),
        days.tail(text.height).alias("expiry"),
        *(to_numbers(text, name) for name in _NUMBERS if name in found),
        symbol=canonical(pl.col("symbol") if "symbol" in found else pl.lit(capture.symbol())),
        option_type=pl.col("option_type").str.to_lowercase().replace(OPTION_TYPES),
    )
    problems = [adjusted_contract(pl.col("contract")) if "contract" in found else pl.lit(None, pl.String)]
    if "quote_time_hours" in table.columns:
        intraday = pl.lit(to_numbers(table, "quote_time_hours")) < _closing_hour(pl.col("date"))
        problems.append(pl.when(intraday).then(pl.lit("the quote is from before the close")))
    if "theo" in table.columns:
        # Cboe's delayed feed, saved that evening, still has the previous day's open interest.
        that_evening = at_open_interest_publication(pl.col("date")).at > capture.captured_at
        day_before = calendar.trading_days_before(pl.col("date"))
        rows = rows.with_columns(open_interest_date=pl.when(that_evening).then(day_before))
    yield CONTRACT_QUOTES, rows.with_columns(problem=pl.coalesce(problems))


def _one_contract_a_row(table: pl.DataFrame) -> pl.DataFrame:
    """optionsDX has a strike's call and put on one row."""
    if "c_bid" not in table.columns:
        return table
    return pl.concat(
        table.with_columns(
            **{name: field for name in _ON_ONE_ROW if (field := f"{side}_{name}") in table.columns},
            option_type=pl.lit(side),
        )
        for side in "cp"
    )


def _closing_hour(day: pl.Expr) -> pl.Expr:
    return calendar.close_of(day).dt.convert_time_zone(NEW_YORK).dt.hour()
