"""The members of an index that a study would lack: its survivorship bias, in numbers."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl
from polars import col


class IndexGaps(NamedTuple):
    members: int
    unplaced: list[str]
    """The symbols of the lines that no security is known for."""
    unpriced: list[str]
    """The members that have no bar in any of their spells, by their last symbols."""


def index_gaps(table: Callable[[str], pl.LazyFrame], index: str) -> IndexGaps:
    spells = table("index_members").filter(index_name=index).collect().lazy()
    lost = table("ingest_log").filter(
        col.row_key.str.contains(f" index_name={index} ", literal=True), table_name="index_records"
    )
    bars = table("prices").select("security_id", "date").join(spells, on="security_id")
    priced = (
        bars.filter(col.date.is_between("start_date", col.end_date.fill_null(col.date))).select("security_id").unique()
    )
    members = spells.select("security_id").unique()
    symbols = table("symbol_history").sort("start_date").unique("security_id", keep="last")
    unpriced = members.join(priced.collect(engine="streaming").lazy(), on="security_id", how="anti").join(
        symbols, on="security_id", how="left"
    )
    return IndexGaps(
        members.collect().height,
        lost.select(col.row_key.str.extract(r"^symbol=(\S+)").drop_nulls().unique().sort())
        .collect()
        .to_series()
        .to_list(),
        unpriced.select(pl.coalesce("symbol", col.security_id.cast(pl.String)).sort()).collect().to_series().to_list(),
    )
