"""Finds the rows that a user means."""

from collections.abc import Mapping
from datetime import UTC, date, datetime

import polars as pl

from pitdb.clock.instants import as_day
from pitdb.errors import PitdbError, UnknownSymbol, UsageError, suggest
from pitdb.reader.stored import Stored
from pitdb.reader.symbol_lookup import covers, holder_of

_MAX_ROWS = 6
# A table that is filed by something else is still asked for by the day that it describes.
_DESCRIBED_DAYS = ("period_end", "date")


def find_cells(
    stored: Stored,
    table: str,
    column: str,
    *,
    symbol: str | None,
    day: date | None,
    where: Mapping[str, str],
    at: datetime | None,
) -> tuple[pl.DataFrame, str]:
    """The rows, every version unless there is an instant, and the column. An item's name stands for its `value`."""
    described, rows = stored.release.table(table), stored.at(table, at)
    schema = rows.collect_schema()
    if column not in schema and "item" in described.key:
        column, where = "value", {**where, "item": column}
    for name in {column, *where} - schema.keys():
        raise UsageError(f"{table} has no column {name!r}.{suggest(name, schema)}")
    for name, text in where.items():
        is_number = schema[name].is_float() and _is_number(text)
        rows = rows.filter(pl.col(name) == float(text) if is_number else pl.col(name).cast(pl.String) == text)
    if symbol:
        rows = rows.filter(_about(stored, table, schema, symbol, day))
    if day:
        dates = [name for name, dtype in schema.items() if dtype == pl.Date]
        if not dates:
            raise UsageError(f"{table} has no dates, so leave out --date.")
        keyed = (name for name in (described.dated_by, *_DESCRIBED_DAYS) if name in described.key and name in dates)
        is_of_spans = {"start_date", "end_date"} <= set(dates)
        rows = rows.filter(
            covers(day) if is_of_spans else True if table == "security" else pl.col(next(keyed, dates[0])) == day
        )
    found = rows.head(1000).collect()
    if found.is_empty():
        raise PitdbError(f"No row of {table} matches.{_nearest_item(stored, table, where)}")
    if found.height > _MAX_ROWS:
        varying = [name for name in described.key if found[name].n_unique() > 1 and name != "available_at"]
        raise UsageError(
            f"Many rows of {table} match. Narrow them with --symbol, --date, or --where on: {', '.join(varying)}."
        )
    return found, column


def _is_number(text: str) -> bool:
    return pl.Series([text]).cast(pl.Float64, strict=False).item() is not None


def _about(stored: Stored, table: str, schema: pl.Schema, symbol: str, day: date | None) -> pl.Expr:
    symbols, today = stored.history("symbol_history"), as_day(datetime.now(UTC))
    try:
        security_id = holder_of(symbols, symbol, day or today)
    except UnknownSymbol:
        # Statements reach back further than any evidence of a symbol does.
        security_id = holder_of(symbols, symbol, today)
    if "security_id" in schema:
        return pl.col("security_id") == security_id
    if "cik" not in schema:
        raise UsageError(f"{table} is not about stocks, so leave out --symbol.")
    ciks = stored.history("issuer_history").filter(security_id=security_id).collect()["cik"]
    return pl.col("cik").is_in(ciks.implode())


def _nearest_item(stored: Stored, table: str, where: Mapping[str, str]) -> str:
    if "item" not in where:
        return ""
    items = stored.history(table).select(pl.col("item").unique()).collect()["item"]
    return "" if where["item"] in items else suggest(where["item"], items)
