"""The stocks that a strategy could have chosen from, free of survivorship bias."""

from datetime import datetime

import polars as pl

from pitdb.clock.instants import as_day
from pitdb.datasets.custom import index_name
from pitdb.errors import UsageError, suggest
from pitdb.reader.stored import Stored
from pitdb.reader.symbol_lookup import covers


def universe_at(stored: Stored, time: datetime, index: str | None = None) -> pl.DataFrame:
    day = as_day(time)

    def of_the_day(table: str, *columns: str) -> pl.LazyFrame:
        spans = stored.at(table, time).filter(covers(day)).sort("start_date", *columns)
        return spans.unique("security_id", keep="last").select("security_id", *columns)

    trading = stored.at("security", time).filter(pl.col("end_known_at").is_null())
    if index is None:
        trading = trading.filter(pl.col("is_primary"), pl.col("first_trade_date") <= day)
    else:  # Whatever its class: the S&P 500 has two of Alphabet's.
        gone = stored.at("security", time).filter(pl.col("end_known_at").is_not_null())
        trading = _members(stored, time, index).join(gone, on="security_id", how="anti")
    return (
        trading.select("security_id")
        .join(of_the_day("symbol_history", "symbol", "exchange"), on="security_id", how="left")
        .join(of_the_day("issuer_history", "cik"), on="security_id", how="left")
        .join(of_the_day("name_history", "name"), on="security_id", how="left")
        .sort("security_id")
        .collect()
    )


def _members(stored: Stored, time: datetime, index: str) -> pl.LazyFrame:
    firsts = dict(stored.history("index_members").group_by("index_name").agg(pl.min("start_date")).collect().rows())
    if (name := index_name(index)) not in firsts:
        raise UsageError(
            f"No members of {index!r} are known.{suggest(name, firsts)} `pitdb import FILE --index NAME` loads them."
        )
    if as_day(time) < firsts[name]:
        raise UsageError(f"The members of {name} are known only from {firsts[name]}.")
    return stored.at("index_members", time).filter(covers(as_day(time)), index_name=name)
