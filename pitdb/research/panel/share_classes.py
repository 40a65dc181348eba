"""An issuer's several classes as one count, in shares of the class that the panel prices."""

import polars as pl
from polars import col

from pitdb.research.panel.months import EXPIRY_MONTHS, STOCK_MONTH, last_session, months_after


def equivalent_shares(stocks: pl.LazyFrame, classes: pl.LazyFrame, prices: pl.LazyFrame) -> pl.LazyFrame:
    """For each stock-month and cover page by then: `equivalents`, the shares that would be worth all the classes.

    A class counts at its own close, else at its conversion rate. An unlisted one without a rate counts one for one.
    """
    cover = [*STOCK_MONTH, "available_at"]
    closes = prices.select(class_id="security_id", priced_on="date", class_close="close")
    rows = (
        stocks.select(*STOCK_MONTH, "cik", "cutoff_at", "close", priced_on=last_session(col.month_end))
        .join(classes.rename({"security_id": "class_id"}), on="cik")
        .filter(col.available_at <= col.cutoff_at, months_after(col.date, EXPIRY_MONTHS) >= col.month_end)
        .join(closes, on=["class_id", "priced_on"], how="left")
        .sort("share_class")
    )
    is_own = (col.class_id == col.security_id).fill_null(False)
    rate = pl.coalesce("conversion_rate", pl.when(col.symbol.is_null()).then(1.0))
    # Where no class is known to be the priced one, they must all be worth the same.
    by_closes = (col.close / col.class_close * col.conversion_rate).max()
    own_rate = (
        pl.when(is_own.any())
        .then(pl.coalesce(rate.filter(is_own).first(), by_closes))
        .when((rate == 1).all())
        .then(1.0)
    )
    worth = pl.when(is_own).then(1.0).otherwise(pl.coalesce(col.class_close / col.close, rate / own_rate))
    return (
        rows.group_by(cover)
        .agg(
            col.date.max(),
            classes=pl.len(),
            equivalents=pl.when(worth.count() == pl.len()).then((col.shares * worth).sum()),
        )
        .filter(col.classes > 1)
        .drop_nulls("equivalents")
    )
