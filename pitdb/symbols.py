"""One spelling for symbols: `BRK.B`."""

import polars as pl


def canonical(symbol: pl.Expr) -> pl.Expr:
    """`brk-b`, `BRK/B` and `BRK_B` as `BRK.B`."""
    return symbol.str.strip_chars().str.to_uppercase().str.replace_all(r"[-/_ ]", ".")


def canonical_symbol(symbol: str) -> str:
    return str(pl.select(canonical(pl.lit(symbol))).item())
