"""Signs of survivorship bias: that a table's stocks were picked from those that are alive today."""

import polars as pl

_SIGNIFICANCE = 0.05
_MANY_STOCKS = 30
_MANY_YEARS = 5


def survivorship(claims: pl.DataFrame, security: pl.LazyFrame) -> str | None:
    """The sign in words, if there is one. `claims` has each row's `security_id`, where one is known."""
    return _none_died(claims, security) or _none_leaves(claims)


def _none_died(claims: pl.DataFrame, security: pl.LazyFrame) -> str | None:
    start = claims["date"].min()
    dead = pl.col("last_trade_date").is_not_null()
    primary = security.filter("is_primary", kind="common")
    stocks = primary.select("security_id", "first_trade_date", "last_trade_date").collect()
    chosen = stocks.join(claims, on="security_id", how="semi")
    then = stocks.filter(
        pl.col("first_trade_date") <= claims["date"].max(), (pl.col("last_trade_date") >= start).fill_null(True)
    )
    deaths = then.filter(dead).height
    if not deaths or chosen.filter(dead).height or (1 - deaths / then.height) ** chosen.height > _SIGNIFICANCE:
        return None
    return (
        f"none of its {chosen.height:,} stocks has stopped trading, "
        f"though {deaths:,} of the {then.height:,} that traded in its years have"
    )


def _none_leaves(claims: pl.DataFrame) -> str | None:
    """Needs no database: over years, some of many stocks must drop out."""
    ends = claims.group_by("symbol").agg(first=pl.min("date"), last=pl.max("date"))
    veterans = ends.filter(pl.col("first").dt.offset_by(f"{_MANY_YEARS}y") <= pl.col("last").max())
    dropouts = veterans.filter(pl.col("last").dt.offset_by("1y") < pl.col("last").max())
    if veterans.height < _MANY_STOCKS or dropouts.height:
        return None
    return f"all {veterans.height:,} stocks that it has {_MANY_YEARS} years before its end are still there at the end"
