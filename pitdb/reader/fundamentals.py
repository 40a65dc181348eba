"""One company's statements, through whichever filers stood behind its security."""

from collections.abc import Iterable
from datetime import datetime

import polars as pl

from pitdb.clock.instants import INSTANT, as_day
from pitdb.errors import UnknownSymbol, UsageError, suggest
from pitdb.reader.split_basis import Basis, on_basis_of, wants_splits
from pitdb.reader.stored import Stored
from pitdb.reader.symbol_lookup import latest_holder_of
from pitdb.symbols import canonical_symbol

PERIODS = ("Q", "FY", "TTM", "instant")
_FIGURE = ("item", "period", "period_end")


def issuers_of(stored: Stored, instant: datetime, symbol_or_id: str | int) -> pl.DataFrame:
    """The filers behind a security by then, oldest first.

    Statements go back further than most evidence of symbols. So before a symbol's first known holder, and a
    security's first known issuer, those still name the company. Only the name is hindsight, not the figures.
    """
    security_id = _security_named(stored, instant, symbol_or_id) if isinstance(symbol_or_id, str) else symbol_or_id
    known, ever = (
        stored.at("issuer_history", at).filter(security_id=security_id).sort("start_date").collect()
        for at in (instant, None)
    )
    if ever.is_empty():
        raise UsageError(f"No SEC filer is known to stand behind {symbol_or_id!r}, so it has no statements.")
    return (known if known.height else ever.head(1)).select("security_id", "cik", "start_date", "end_date")


def _security_named(stored: Stored, instant: datetime, symbol: str) -> int:
    try:
        return latest_holder_of(stored.at("symbol_history", instant), symbol, as_day(instant))
    except UnknownSymbol:
        holder = (
            stored.history("symbol_history")
            .filter(symbol=canonical_symbol(symbol))
            .sort("start_date")
            .head(1)
            .collect()
        )
        if holder.is_empty():
            raise
        return int(holder["security_id"][0])


def fundamentals_of(
    stored: Stored,
    instant: datetime,
    symbol_or_id: str | int,
    items: Iterable[str] | None,
    period: str | None,
    adjust: Basis = "none",
) -> pl.DataFrame:
    """The items. A former CIK counts for the periods before it left, unless its successor reports them too."""
    issuers = issuers_of(stored, instant, symbol_or_id).drop("security_id")
    rows = stored.at("fundamentals", instant).filter(pl.col("cik").is_in(issuers["cik"].implode()), _of_period(period))
    if items is not None:
        rows = rows.filter(pl.col("item").is_in(_known_items(items)))
    is_latest = pl.col("start_date") == issuers["start_date"].max()
    figures = (
        rows.join(issuers.lazy(), on="cik")
        .filter(is_latest | (pl.col("period_end") <= pl.col("end_date")).fill_null(True))
        .sort(*_FIGURE, "start_date")
        .unique(_FIGURE, keep="last", maintain_order=True)
        .drop("start_date", "end_date", "superseded_at")
        .collect()
    )
    if not wants_splits(adjust):
        return figures
    basis_date = pl.when(pl.col("split_basis_date").is_not_null()).then(pl.lit(as_day(instant)))
    return on_basis_of(stored, figures, pl.lit(instant).cast(INSTANT)).with_columns(split_basis_date=basis_date)


def _of_period(period: str | None) -> pl.Expr:
    if period is None:
        return pl.lit(True)
    if period not in PERIODS:
        raise UsageError(f"There is no period {period!r}. Choose from {', '.join(PERIODS)}.")
    is_balance = pl.col("period") == "instant"
    if period == "FY":
        is_balance &= pl.col("fiscal_quarter") == 4
    return (pl.col("period") == period) | is_balance


def _known_items(items: Iterable[str]) -> list[str]:
    from pitdb.tables.statements.items import ITEMS  # Only a caller who names items pays for reading the tag map.

    names = [items] if isinstance(items, str) else list(items)
    for name in names:
        if name not in ITEMS:
            raise UsageError(f"There is no item {name!r}.{suggest(name, ITEMS)}")
    return names
