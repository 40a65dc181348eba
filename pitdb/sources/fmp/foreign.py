import polars as pl


def is_listed_abroad(symbol_as_written: pl.Expr) -> pl.Expr:
    """FMP writes a class with a dash and an exchange with a dot: `MKC-V` is McCormick, and `MKC.V` is in Toronto."""
    return symbol_as_written.str.contains(".", literal=True)
