"""OCC option symbols: a root, YYMMDD, C or P, and the strike in thousandths."""

import polars as pl

OPTION_TYPES = {"c": "call", "p": "put", "call": "call", "put": "put"}

_CONTRACT = r"^(?<root>[A-Za-z][\w.]*?) *(?<expiry>\d{6})(?<right>[CPcp])(?<strike>\d{8})$"


def contract_terms(contract: pl.Expr) -> tuple[pl.Expr, ...]:
    """`expiry`, `strike` and `option_type`."""
    field = contract.str.extract_groups(_CONTRACT).struct.field
    return (
        ("20" + field("expiry")).str.to_date("%Y%m%d", strict=False).alias("expiry"),
        (field("strike").cast(pl.Int64) / 1000).alias("strike"),
        field("right").str.to_lowercase().replace(OPTION_TYPES).alias("option_type"),
    )


def adjusted_contract(contract: pl.Expr) -> pl.Expr:
    """The `problem` of a contract with a digit on its root, which would collide with the standard one."""
    has_digit = contract.str.extract(_CONTRACT).str.contains(r"\d$")
    return pl.when(has_digit).then(pl.lit("it is an adjusted contract, which does not deliver 100 shares"))
