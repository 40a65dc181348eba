"""What a file says once, beside every row that it is about."""

from collections.abc import Sequence

import numpy as np
import polars as pl


def repeated(rows: Sequence[Sequence[object]], schema: pl.Schema, times: Sequence[int]) -> pl.DataFrame:
    """Each row that many times."""
    once = pl.DataFrame(list(zip(*rows, strict=True)) or None, schema, orient="col")
    return once[np.repeat(np.arange(len(rows), dtype=np.uint32), times)]


def with_text(rows: pl.DataFrame, **texts: str) -> pl.DataFrame:
    """The rows with constant columns. An expression would cost as much as reading a small reply does."""
    return rows.hstack([pl.Series(name, [text]).new_from_index(0, rows.height) for name, text in texts.items()])
