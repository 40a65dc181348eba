import polars as pl

from pitdb.sources.endpoint import Provider
from pitdb.symbols import own_id

COMPUSTAT = Provider("compustat", "Compustat")


def company_id(gvkey: pl.Expr) -> pl.Expr:
    """The same for `001690`, `1690` and `1690.0`."""
    return own_id("gvkey", gvkey.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False))
