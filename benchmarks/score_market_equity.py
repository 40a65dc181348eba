"""Scores `market_equity` in a home of `wide.tsv`: `python -m benchmarks.score_market_equity HOME`."""

import sys
from datetime import date

import polars as pl

import pitdb

_MONTHS = (date(2014, 3, 1), date(2017, 12, 31))
_FLOAT_MULTIPLES = (0.85, 2.5)


def stock_months(database: pitdb.Database) -> pl.DataFrame:
    """The stock-months that have statements, with their `multiple` of a public float of the month's last week."""
    panel = database.history("factor_panel").filter(pl.col("month_end").is_between(*_MONTHS))
    floats = (
        database.history("xbrl_facts")
        .filter(pl.col("concept") == "EntityPublicFloat", pl.col("value") > 0)
        .with_columns(month_end=pl.col("period_end").dt.month_end())
        .filter(pl.col("month_end") - pl.col("period_end") < pl.duration(days=7))
        .group_by("cik", "month_end")
        .agg(public_float=pl.col("value").sort_by("available_at").first())
    )
    rows = panel.drop_nulls("statement_date").join(floats, on=["cik", "month_end"], how="left")
    return rows.with_columns(multiple=pl.col("market_equity") / pl.col("public_float")).collect()


if __name__ == "__main__":
    rows = stock_months(pitdb.connect(sys.argv[1]))
    multiples = rows["multiple"].drop_nulls()
    print(f"{rows['market_equity'].count() / rows.height:.1%} of {rows.height:,} stock-months have market equity")
    print(f"{multiples.is_between(*_FLOAT_MULTIPLES).mean():.1%} of {len(multiples):,} are 0.85 to 2.5 times the float")
    for status, count in rows["market_equity_status"].value_counts(sort=True).iter_rows():
        print(f"  {status}: {count:,}")
