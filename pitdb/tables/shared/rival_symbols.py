import polars as pl

from pitdb.contract.load import Load


def reject_rival_symbols(placed: Load, *report: str) -> Load:
    """Two symbols in one report are two securities. If they have one id, nothing says which row is its own."""
    has_rival = pl.col("symbol").n_unique().over("security_id", *report) > 1
    return placed.reject(has_rival, "another symbol in the file is placed on the same security")
