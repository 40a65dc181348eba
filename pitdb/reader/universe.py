"""The stocks that a strategy could have chosen from, free of survivorship bias."""

from datetime import datetime

import polars as pl

from pitdb.clock.instants import as_day
from pitdb.reader.stored import Stored
from pitdb.reader.symbol_lookup import covers


def universe_at(stored: Stored, time: datetime) -> pl.DataFrame:
    day = as_day(time)

    def of_the_day(table: str, *columns: str) -> pl.LazyFrame:
        spans = stored.at(table, time).filter(covers(day)).sort("start_date", *columns)
        return spans.unique("security_id", keep="last").select("security_id", *columns)

    trading = stored.at("security", time).filter(
        pl.col("is_primary"), pl.col("first_trade_date") <= day, pl.col("end_known_at").is_null()
    )
    return (
        trading.select("security_id")
        .join(of_the_day("symbol_history", "symbol", "exchange"), on="security_id", how="left")
        .join(of_the_day("issuer_history", "cik"), on="security_id", how="left")
        .join(of_the_day("name_history", "name"), on="security_id", how="left")
        .sort("security_id")
        .collect()
    )
