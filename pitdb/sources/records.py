"""Replies that are a JSON array of flat objects, bare or under one key."""

from collections.abc import Callable, Mapping

import msgspec
import polars as pl

from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.symbols import canonical

_MISSING = ["", "null", "None", "N/A"]
_NOTHING = (b"{}", b"null")


def has_fields(*names: str, without: str | None = None) -> Callable[[Capture], bool]:
    """Recognises JSON by the fields near its start."""

    def has(capture: Capture, name: str) -> bool:
        return f'"{name}":'.encode() in capture.head or f'"{name}" :'.encode() in capture.head

    return lambda capture: (
        capture.is_json and all(has(capture, name) for name in names) and not (without and has(capture, without))
    )


def read_records(capture: Capture, fields: Mapping[str, str], under: str | None = None) -> pl.DataFrame:
    """A text column for each of `fields`, which maps a column to the provider's name for it.

    A single object is one row, and an absent field is null. A column called `symbol` is made canonical,
    and falls back on the symbol that was asked for.
    """
    body = capture.body
    if under:
        reply = msgspec.json.decode(body, type=dict[str, msgspec.Raw])
        if under not in reply:
            raise UnreadableFile(f"the reply has no {under!r}")
        body = bytes(reply[under])
    given = pl.read_json(b"[]" if body.strip() in _NOTHING else body, schema=dict.fromkeys(fields.values(), pl.String))
    if given.height and all(column.null_count() == given.height for column in given):
        raise UnreadableFile(f"the reply has none of the expected fields, such as {given.columns[-1]!r}")
    rows = given.select(pl.col(theirs).replace(_MISSING, None).alias(ours) for ours, theirs in fields.items())
    if "symbol" not in fields:
        return rows
    asked = pl.lit(capture.params.get("symbol"), pl.String)
    return rows.with_columns(canonical(pl.col("symbol").fill_null(asked)))
