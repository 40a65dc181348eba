"""Share counts and market equity."""

import polars as pl
from polars import col

from pitdb.clock.instants import day_of
from pitdb.research.panel.months import EXPIRY_MONTHS, STOCK_MONTH, last_session, latest, months_after, stands
from pitdb.research.panel.share_basis import ShareBasis

_FOREIGN_FORMS = "^(20-F|6-K|F-)"
# Below this, the count is in units of another class than the one priced, as with Berkshire's A and B shares.
_LEAST_PRICE_TO_BOOK = 0.005


def share_counts(
    stocks: pl.LazyFrame, fundamentals: pl.LazyFrame, forms: pl.LazyFrame, basis: ShareBasis
) -> pl.LazyFrame:
    """The latest count that was public at each cutoff, on that month end's split basis."""
    counts = fundamentals.filter(item="shares_outstanding").select(
        "cik", "period_end", "split_basis_date", "value", "accession", "available_at", "superseded_at"
    )
    of_stocks = stocks.select("security_id", "cik").unique().join(counts, on="cik")
    # A count from before a split, filed after it, may or may not have been restated for it.
    unambiguous = basis.between(of_stocks, col.split_basis_date, day_of(col.available_at)).filter(splits=1)
    current = (
        stocks.select(*STOCK_MONTH, "cik", "cutoff_at")
        .join(unambiguous.drop("splits", "new_shares"), on=["security_id", "cik"])
        .filter(stands(), months_after(col.period_end, EXPIRY_MONTHS) >= col.month_end)
    )
    # A foreign filer counts its ordinary shares, while what trades may be a receipt for several.
    foreign = forms.filter(col.form.str.contains(_FOREIGN_FORMS))
    chosen = latest(current, STOCK_MONTH, "period_end", "available_at").join(foreign, on="accession", how="anti")
    return basis.between(chosen, col.split_basis_date, last_session(col.month_end)).select(
        *STOCK_MONTH, shares=col.value * col.new_shares, shares_date="period_end", shares_at="available_at"
    )


def with_market_equity(rows: pl.LazyFrame) -> pl.LazyFrame:
    """All of the issuer's shares at the primary class's price, so that an issuer counts once."""
    value = col.close * col.shares
    is_absurd = (col.currency == "USD") & (value < col.equity * _LEAST_PRICE_TO_BOOK)
    return rows.with_columns(pl.when(~is_absurd.fill_null(False)).then("shares")).with_columns(market_equity=value)
