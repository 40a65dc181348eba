"""Replies that are a JSON array of flat objects, bare or under one key."""

from collections.abc import Callable, Mapping

import msgspec
import polars as pl

from pitdb.clock.instants import from_new_york
from pitdb.errors import UnreadableFile
from pitdb.sources.capture import Capture
from pitdb.symbols import canonical_column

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
    rows = given.select(pl.col(field).replace(_MISSING, None).alias(ours) for ours, field in fields.items())
    if "symbol" not in fields:
        return rows
    asked = pl.lit(capture.params.get("symbol"), pl.String)
    return rows.with_columns(canonical_column(rows.select(pl.col("symbol").fill_null(asked)).to_series()))


def wall_time(text: pl.Expr) -> pl.Expr:
    """`2020-10-29 18:06:25`, which names no zone. Null for a bare date."""
    return text.str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", strict=False)


def acceptance_time(text: pl.Expr) -> pl.Expr:
    """A vendor's copy of the SEC's stamp, in New York time. Midnight stands for an unknown time."""
    return pl.when(~text.str.ends_with("00:00:00")).then(from_new_york(wall_time(text)))


def date_part(text: pl.Expr) -> pl.Expr:
    return text.str.head(len("2020-01-31"))


def from_unix(seconds: pl.Expr) -> pl.Expr:
    """Null for zero, which stands for an unknown time."""
    return pl.from_epoch(seconds.cast(pl.Int64, strict=False).replace(0, None)).dt.replace_time_zone("UTC")
