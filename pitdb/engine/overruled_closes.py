"""Files that disagree about many of a stock's closes, as when one of them is another stock's."""

from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from pitdb.contract.dataset import HISTORIES
from pitdb.engine.workspace import Workspace
from pitdb.identity.contracts import SYMBOL_HISTORY
from pitdb.tables.meta import INGEST_LOG
from pitdb.tables.prices import PRICES, RIVAL_CLOSE

_MANY_CLOSES = 10


class Overruling(NamedTuple):
    symbol: str
    closes: int
    winner: str
    loser: str
    """This and `winner` are checksums of raw files."""


def overrulings(workspace: Workspace, files: Collection[str]) -> list[Overruling]:
    """The disagreements between one of those raw files and one that is not among them, the largest first."""
    dev, key = workspace.dev, pl.col("row_key")
    logged = dev.scan(INGEST_LOG).filter(table_name=PRICES.name, reason=RIVAL_CLOSE)
    lost = logged.select(
        symbol=key.str.extract(r"symbol=(\S+)"), date=key.str.extract(r"date=(\S+)").str.to_date(), loser="raw_sha256"
    )
    many = lost.unique().filter(pl.len().over("symbol", "loser") >= _MANY_CLOSES).collect()
    if many.height and (histories := workspace.parsed.rows_by_file(HISTORIES)):
        symbols = workspace.scan(histories).filter(pl.col("raw_sha256").is_in(files)).select("symbol").collect()
        many = many.filter(pl.col("loser").is_in(files) | pl.col("symbol").is_in(symbols["symbol"].implode()))
    if many.is_empty():
        return []
    # The log has a row's symbol, and `prices` its security.
    held = many.lazy().join(dev.scan(SYMBOL_HISTORY).select("symbol", "security_id").unique(), on="symbol").collect()
    bars = dev.scan(PRICES).filter(pl.col("security_id").is_in(held["security_id"].unique().implode()))
    rivals = held.lazy().join(bars.select(*PRICES.key, winner="raw_sha256"), on=PRICES.key)
    pairs = rivals.filter(pl.col("winner").is_in(files) != pl.col("loser").is_in(files))
    counts = pairs.group_by("symbol", "winner", "loser").agg(closes=pl.len()).filter(pl.col("closes") >= _MANY_CLOSES)
    ranked = counts.sort(-pl.col("closes").cast(pl.Int64), "symbol", "loser").select(Overruling._fields)
    return [Overruling(*row) for row in ranked.collect().iter_rows()]
