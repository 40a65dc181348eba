"""Share counts and market equity."""

import polars as pl

from pitdb.clock.instants import day_of
from pitdb.research.panel.months import EXPIRY_MONTHS, STOCK_MONTH, last_session, latest, months_after, stands
from pitdb.research.panel.share_basis import ShareBasis

# Below this, the count is in units of another class than the one priced, as with Berkshire's A and B shares.
_LEAST_PRICE_TO_BOOK = 0.005


def share_counts(
    stocks: pl.LazyFrame, fundamentals: pl.LazyFrame, filings: pl.LazyFrame, basis: ShareBasis
) -> pl.LazyFrame:
    """The latest count that was public at each cutoff, on that month end's split basis."""
    counts = fundamentals.filter(item="shares_outstanding").select(
        "cik", "period_end", "value", "accession", "available_at", "superseded_at"
    )
    of_stocks = stocks.select("security_id", "cik").unique().join(counts, on="cik")
    # A count from before a split, filed after it, may or may not have been restated for it.
    unambiguous = basis.between(of_stocks, pl.col("period_end"), day_of(pl.col("available_at"))).filter(splits=1)
    current = (
        stocks.select(*STOCK_MONTH, "cik", "cutoff_at")
        .join(unambiguous.drop("splits", "new_shares"), on=["security_id", "cik"])
        .filter(stands(), months_after(pl.col("period_end"), EXPIRY_MONTHS) >= pl.col("month_end"))
    )
    # A foreign filer counts its ordinary shares, while what trades may be a receipt for several.
    foreign = filings.filter(pl.col("form").str.contains("^(20-F|6-K)")).select("cik", "accession")
    chosen = latest(current, STOCK_MONTH, "period_end", "available_at").join(
        foreign, on=["cik", "accession"], how="anti"
    )
    return basis.between(chosen, pl.col("period_end"), last_session(pl.col("month_end"))).select(
        *STOCK_MONTH, shares=pl.col("value") * pl.col("new_shares"), shares_date="period_end", shares_at="available_at"
    )


def with_market_equity(rows: pl.LazyFrame) -> pl.LazyFrame:
    """All of the issuer's shares at the primary class's price, so that an issuer counts once."""
    value = pl.col("close") * pl.col("shares")
    is_absurd = (pl.col("currency") == "USD") & (value < pl.col("equity") * _LEAST_PRICE_TO_BOOK)
    return rows.with_columns(pl.when(~is_absurd.fill_null(False)).then("shares")).with_columns(market_equity=value)
