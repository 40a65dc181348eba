"""Companies' statements, through whichever filers stood behind their securities."""

from collections.abc import Iterable
from datetime import datetime

import polars as pl

from pitdb.clock.instants import INSTANT, as_day
from pitdb.errors import UsageError, suggest
from pitdb.reader.split_basis import Basis, on_basis_of, wants_splits
from pitdb.reader.stored import Stored
from pitdb.reader.symbol_lookup import Stocks, holder_of, is_one, listed, securities_named, with_last_symbols
from pitdb.symbols import canonical_symbol

PERIODS = ("Q", "FY", "TTM", "instant")
_FIGURE = ("security_id", "item", "period", "period_end")


def issuers_of(stored: Stored, instant: datetime, stocks: Stocks) -> pl.DataFrame:
    """The filers behind each security by then, oldest first, with the `symbol` that it was asked for by.

    Statements go back further than most evidence of symbols. So before a symbol's first known holder, and a
    security's first known issuer, those still name the company. Only the name is hindsight, not the figures.
    """
    names, spans = listed(stocks), stored.history("symbol_history")
    first_holders = spans.sort("start_date").unique("symbol", keep="first")
    found = securities_named(stored, pl.concat([first_holders, spans.filter(pl.col("available_at") <= instant)]), names)
    ids = [found.get(name) or holder_of(spans, str(name), as_day(instant)) for name in names]
    symbols = [canonical_symbol(name) if isinstance(name, str) else None for name in names]
    asked = pl.DataFrame({"security_id": ids, "asked": symbols}, {"security_id": pl.Int64, "asked": pl.String})
    asked = with_last_symbols(asked.unique("security_id", keep="first"), stored, instant)
    first_links = stored.history("issuer_history").sort("start_date").unique("security_id", keep="first")
    known = stored.at("issuer_history", instant)
    links = pl.concat([known, first_links.join(known, on="security_id", how="anti")]).join(
        asked.lazy(), on="security_id"
    )
    issuers = links.select("security_id", "cik", "start_date", "end_date", symbol=pl.coalesce("asked", "symbol"))
    if (rows := issuers.sort("security_id", "start_date").collect()).is_empty() and is_one(stocks):
        raise UsageError(f"No SEC filer is known to stand behind {stocks!r}, so it has no statements.")
    return rows


def fundamentals_of(
    stored: Stored,
    instant: datetime,
    stocks: Stocks,
    items: Iterable[str] | None,
    period: str | None,
    adjust: Basis = "none",
) -> pl.DataFrame:
    """The items. A former CIK counts for the periods before it left, unless its successor reports them too."""
    issuers = issuers_of(stored, instant, stocks).with_columns(
        is_latest=pl.col("start_date") == pl.max("start_date").over("security_id")
    )
    rows = stored.at("fundamentals", instant).filter(pl.col("cik").is_in(issuers["cik"].implode()), _of_period(period))
    if items is not None:
        rows = rows.filter(pl.col("item").is_in(_known_items(items)))
    figures = (
        rows.join(issuers.lazy(), on="cik")
        .filter(pl.col("is_latest") | (pl.col("period_end") <= pl.col("end_date")).fill_null(True))
        .sort(*_FIGURE, "start_date")
        .unique(_FIGURE, keep="last", maintain_order=True)
        .select(*([] if is_one(stocks) else ["symbol", "security_id"]), *rows.drop("superseded_at").collect_schema())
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
