"""Alpha Vantage gives the same rows as JSON or as CSV, with every value as text."""

from collections.abc import Callable, Sequence

import msgspec
import polars as pl

from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.sources.repeating import with_text
from pitdb.symbols import canonical_symbol

_MISSING = ["None", "null", "n/a"]


def has_field(name: str) -> Callable[[Capture], bool]:
    """Recognises a reply by a field near its start, in either form."""

    def has(capture: Capture) -> bool:
        if capture.is_json:  # Massive has the same names, under `results`.
            return f'"{name}"'.encode() in capture.head and b'"results"' not in capture.head
        return name.encode() in capture.head.partition(b"\n")[0]

    return has


def read_rows(capture: Capture, fields: Sequence[str], under: str = "data") -> pl.DataFrame:
    """The fields as text, with the `symbol` that they are about."""
    symbol = None
    if capture.is_json:
        reply = capture.json(dict[str, msgspec.Raw])
        if under not in reply:
            raise UnreadableFile(f"the reply has no {under!r}")
        symbol = msgspec.json.decode(reply["symbol"], type=str) if "symbol" in reply else None
        rows = pl.read_json(bytes(reply[under]), schema=dict.fromkeys(fields, pl.String))
    else:
        rows = pl.read_csv(capture.body, infer_schema=False).select(fields)
    if any(word.encode() in capture.body for word in _MISSING):  # Seldom, and the call costs more than the reading.
        rows = rows.with_columns(pl.exclude("symbol").replace(_MISSING, None))
    return rows if "symbol" in fields else with_text(rows, symbol=canonical_symbol(capture.symbol(symbol)))
