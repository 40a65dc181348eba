"""Reads the tab-separated tables in the zips of the SEC's data sets."""

from collections.abc import Iterator

import polars as pl

from pitdb.sources.capture import Capture, require_fits_in_memory

_PIECE_BYTES = 32 << 20
"""About 300,000 rows."""


def pieces_of(capture: Capture, name: str, *, is_quoted: bool = False) -> Iterator[pl.LazyFrame]:
    """A member's rows as text, in one or more pieces. A piece never ends inside a quoted field."""
    require_fits_in_memory(name, capture.zip.getinfo(name).file_size)
    with capture.zip.open(name) as file:
        header, quote = file.readline(), '"' if is_quoted else None
        while True:
            lines = [header, file.read(_PIECE_BYTES), file.readline()]
            is_open = is_quoted and sum(line.count(b'"') for line in lines) % 2
            while is_open and (line := file.readline()):
                lines.append(line)
                is_open ^= line.count(b'"') % 2
            yield pl.scan_csv(
                b"".join(lines), separator="\t", quote_char=quote, infer_schema=False, encoding="utf8-lossy"
            )
            if not file.peek(1):  # type: ignore[attr-defined]
                return
