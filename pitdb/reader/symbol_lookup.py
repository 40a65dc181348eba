"""From a symbol and a day to a security."""

from collections.abc import Iterable, Sequence
from datetime import date, datetime
from numbers import Integral
from typing import Any

import polars as pl

from pitdb.clock.instants import as_day
from pitdb.errors import UnknownSymbol, UsageError, suggest
from pitdb.reader.stored import Stored
from pitdb.symbols import canonical_symbol

Stocks = str | int | Iterable[str | int]


def covers(day: date | pl.Expr) -> pl.Expr:
    """Whether a span's `start_date` and `end_date` include the day."""
    return (pl.col("start_date") <= day) & (pl.col("end_date") >= day).fill_null(True)


def holder_of(symbol_history: pl.LazyFrame, symbol: str, day: date) -> int:
    spans = symbol_history.filter(pl.col("symbol") == canonical_symbol(symbol)).collect()
    if (held := spans.filter(covers(day))).height:
        return int(held["security_id"][0])
    if spans.height:
        days = spans.select("start_date", "end_date").rows()
        hint = " It was held " + ", ".join(f"from {start}" + (f" to {end}" if end else "") for start, end in days) + "."
    else:
        known = symbol_history.filter(covers(day)).select("symbol").collect().to_series().to_list()
        # Thousands of symbols are one letter off. A slip more often swaps or doubles one.
        same_letters = [other for other in known if set(other) == set(symbol.upper())]
        hint = suggest(symbol, same_letters, most=5) or suggest(symbol, known, most=5)
    raise UnknownSymbol(f"No security is known to have held {symbol!r} on {day}.{hint}")


def merged_ids(stored: Stored) -> dict[int, int]:
    """From each id that an earlier release gave out, and that has become an alias, to the one in use."""
    return dict(stored.history("security_aliases").select("alias_id", "security_id").collect().iter_rows())


def is_one(stocks: Stocks) -> bool:
    return isinstance(stocks, str | Integral)


def listed(stocks: Stocks) -> list[str | int]:
    """From a symbol or an id, or any collection of them, such as a column."""
    given: list[Any] = [stocks] if is_one(stocks) or not isinstance(stocks, Iterable) else list(stocks)
    for stock in given:
        if not is_one(stock):
            raise UsageError(f"{stock!r} is neither a symbol nor a security_id.")
    return [stock if isinstance(stock, str) else int(stock) for stock in given]


def securities_named(stored: Stored, spans: pl.LazyFrame, stocks: Sequence[str | int]) -> dict[str | int, int]:
    """The id in use for each id, and the last holder among the spans for each symbol that has one."""
    symbols = {stock: canonical_symbol(stock) for stock in stocks if isinstance(stock, str)}
    held = spans.filter(pl.col("symbol").is_in(list(symbols.values()))).sort("start_date")
    holders = dict(held.select("symbol", "security_id").collect().iter_rows())
    found: dict[str | int, int] = {stock: holders[symbol] for stock, symbol in symbols.items() if symbol in holders}
    if ids := [stock for stock in stocks if not isinstance(stock, str)]:
        merged, known = merged_ids(stored), set(stored.history("security").select("security_id").collect().to_series())
        for number in ids:
            if (current := merged.get(number, number)) not in known:
                raise UnknownSymbol(f"No security has the id {number}.")
            found[number] = current
    return found


def latest_holders(stored: Stored, instant: datetime, stocks: Sequence[str | int]) -> list[int]:
    """For each symbol its holder then or, if the symbol had lapsed, the last one before."""
    spans = stored.at("symbol_history", instant)
    found = securities_named(stored, spans, stocks)
    return [found.get(stock) or holder_of(spans, str(stock), as_day(instant)) for stock in stocks]


def with_last_symbols(rows: pl.DataFrame, stored: Stored, instant: datetime) -> pl.DataFrame:
    """Puts first each security's `symbol` of that instant, or its last before."""
    spans = stored.at("symbol_history", instant).filter(
        pl.col("security_id").is_in(rows["security_id"].unique().implode())
    )
    last = dict(spans.sort("start_date", "symbol").select("security_id", "symbol").collect().iter_rows())
    return rows.select(
        pl.col("security_id").replace_strict(last, default=None, return_dtype=pl.String).alias("symbol"), pl.all()
    )
