"""From a symbol and a day to a security."""

from datetime import date

import polars as pl

from pitdb.errors import UnknownSymbol, suggest
from pitdb.reader.stored import Stored
from pitdb.symbols import canonical_symbol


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


def latest_holder_of(symbol_history: pl.LazyFrame, symbol: str, day: date) -> int:
    """The holder on that day or, if the symbol had lapsed, the last one before it."""
    spans = symbol_history.filter(pl.col("symbol") == canonical_symbol(symbol), pl.col("start_date") <= day)
    last_start = spans.select(pl.max("start_date")).collect().item()
    return holder_of(symbol_history, symbol, last_start or day)


def merged_ids(stored: Stored) -> dict[int, int]:
    """From each id that an earlier release gave out, and that has become an alias, to the one in use."""
    return dict(stored.history("security_aliases").select("alias_id", "security_id").collect().iter_rows())


def current_id(stored: Stored, security_id: int) -> int:
    current = merged_ids(stored).get(security_id, security_id)
    if stored.history("security").filter(security_id=current).collect().is_empty():
        raise UnknownSymbol(f"No security has the id {security_id}.")
    return current
