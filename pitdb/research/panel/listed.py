"""Market equity and industries from a price source's own counts and codes, where filings give none."""

import polars as pl
from polars import col

from pitdb.contract.ordering import join_latest
from pitdb.research.panel.months import STOCK_MONTH, last_session, month_number
from pitdb.tables.industry_history import fama_french_industries


def with_listed_figures(
    rows: pl.LazyFrame, listed: pl.LazyFrame, prices: pl.LazyFrame, reporting: pl.LazyFrame
) -> pl.LazyFrame:
    """The rows with those gaps filled. An issuer's classes are added up in the row of one of them.

    That is the class that has statements by then (`reporting` says since when), or else the largest.
    """
    counts = listed.select(
        "security_id",
        counted_on="date",
        listed_at="available_at",
        listed_shares="shares",
        listed_sic="sic",
        company=pl.coalesce("company", col.security_id.cast(pl.String)),
        month=month_number(col.date),
    ).collect()
    if counts.is_empty():
        return rows
    rows = rows.collect().lazy()
    own = _counted(rows.select(*STOCK_MONTH, "cutoff_at"), counts.lazy())
    classes = (
        own.select("company", "month_end", "cutoff_at")
        .unique()
        .join(counts.lazy().select("company", "security_id").unique(), on="company")
    )
    issuers = (
        _counted(classes.rename({"company": "issuer"}), counts.lazy())
        .filter(col.company == col.issuer)
        .join(prices, left_on=["security_id", "day"], right_on=["security_id", "date"])
        .join(reporting, on="security_id", how="left")
        .with_columns(
            worth=col.close * col.listed_shares, has_statements=(col.reporting_since <= col.cutoff_at).fill_null(False)
        )
        .sort("has_statements", "worth", "security_id")
        .group_by("company", "month_end")
        .agg(
            leader=col.security_id.last(),
            worth=pl.when(col.worth.count() == pl.len()).then(col.worth.implode().list.sum()),
        )
    )
    known = own.join(issuers, on=["company", "month_end"], how="left").drop("cutoff_at")
    return rows.join(known, on=STOCK_MONTH, how="left").pipe(_with_market_equity).pipe(_with_industry)


def _counted(stocks: pl.LazyFrame, counts: pl.LazyFrame) -> pl.LazyFrame:
    dated = stocks.with_columns(day=last_session(col.month_end), month=month_number(col.month_end))
    return join_latest(dated, counts, "day", "counted_on", by=["security_id", "month"]).drop_nulls("counted_on")


def _with_market_equity(rows: pl.LazyFrame) -> pl.LazyFrame:
    could_fill = col.market_equity.is_null() & col.worth.is_not_null() & col.close.is_not_null()
    fills, shares = could_fill & (col.leader == col.security_id), (col.worth / col.close).round(3)
    listed = {
        "market_equity": col.close * shares,
        "shares": shares,
        "shares_date": col.counted_on,
        "shares_at": col.listed_at,
    }
    return rows.with_columns(
        *(pl.when(fills).then(value).otherwise(name).alias(name) for name, value in listed.items()),
        market_equity_status=pl.when(fills)
        .then(pl.lit("listed"))
        .when(could_fill)
        .then(pl.lit("second_class"))
        .otherwise("market_equity_status"),
    )


def _with_industry(rows: pl.LazyFrame) -> pl.LazyFrame:
    fills = col.sic.is_null() & col.listed_sic.is_not_null()
    return rows.with_columns(
        sic=pl.coalesce("sic", "listed_sic"), industry_at=pl.when(fills).then("listed_at").otherwise("industry_at")
    ).with_columns(fama_french_industries())
