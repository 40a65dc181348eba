"""Symbols as people type them, or keep them in a file."""

from collections.abc import Iterable
from pathlib import Path

from pitdb.errors import UnreadableFile, UsageError
from pitdb.symbols import canonical_symbol, is_well_formed
from pitdb.tabular import read_table

_HEADERS = ("symbol", "ticker", "symbols", "tickers")
_FILE_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
_MAX_COLUMNS = 1000


def symbols_in(typed: Iterable[str], file: Path | None = None) -> list[str]:
    """`aapl,brk-b` as AAPL and BRK.B, and then those of the file."""
    words = [word for text in typed for word in text.split(",") if word.strip()]
    for word in words:
        if word.lower().endswith(_FILE_SUFFIXES):
            raise UsageError(f"{word!r} looks like a file. Pass it as --watchlist {word}.")
    words += _read(file) if file else []
    for word in words:
        if not is_well_formed(canonical_symbol(word)):
            raise UsageError(f"{word!r} is not a symbol. Write them like AAPL or BRK.B.")
    return list(dict.fromkeys(map(canonical_symbol, words)))


def _read(file: Path) -> list[str]:
    try:
        rows = read_table(file.read_bytes(), _HEADERS, headerless=[f"cell_{at}" for at in range(_MAX_COLUMNS)])
    except UnreadableFile as error:
        raise UsageError(f"{file} cannot be read as a watchlist: {error}.") from None
    columns = [rows[name] for name in _HEADERS if name in rows.columns][:1] or [
        column for column in rows if column.count()
    ]
    if len(columns) > 1 and rows.height > 1:
        raise UsageError(f"{file} has several columns. Put the header `symbol` above the one with the symbols.")
    if not (words := [word for column in columns for word in column.drop_nulls()]):
        raise UsageError(f"{file} has no symbols.")
    return words
