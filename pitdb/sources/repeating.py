from collections.abc import Sequence

import polars as pl


def repeated(rows: Sequence[Sequence[object]], schema: pl.Schema, times: Sequence[int]) -> pl.DataFrame:
    """Each row that many times: what a file says once about a run of rows, beside every one of them."""
    once = pl.DataFrame(list(zip(*rows, strict=True)) or None, schema, orient="col")
    places = pl.int_range(len(rows), eager=True).repeat_by(pl.Series(times, dtype=pl.UInt32))
    return once[places.explode().drop_nulls()]
