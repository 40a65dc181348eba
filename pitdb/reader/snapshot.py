import os
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from pitdb.clock.instants import as_day
from pitdb.reader.export import export_extract
from pitdb.reader.fundamentals import fundamentals_of
from pitdb.reader.prices import Adjust, adjusted_prices
from pitdb.reader.split_basis import Basis
from pitdb.reader.stored import Stored
from pitdb.reader.symbol_lookup import latest_holder_of
from pitdb.reader.universe import universe_at


class Snapshot:
    """What the market could know at one instant. Nothing later can be reached through it."""

    def __init__(self, stored: Stored, time: datetime) -> None:
        self._stored = stored
        self.time = time

    def __repr__(self) -> str:
        return f"<pitdb release {self._stored.release.id} as of {self.time}>"

    def table(self, name: str) -> pl.LazyFrame:
        return self._stored.at(name, self.time)

    def universe(self) -> pl.DataFrame:
        """The primary common stocks trading then, each with its symbol, exchange, CIK and name of that day."""
        return universe_at(self._stored, self.time)

    def prices(self, symbol_or_id: str | int, adjust: Adjust = "none") -> pl.DataFrame:
        """One security's bars and returns: as traded, or adjusted for the splits or all the actions known by then.

        A symbol means the security that held it then, or held it last.
        """
        if isinstance(symbol_or_id, str):
            symbol_or_id = latest_holder_of(self.table("symbol_history"), symbol_or_id, as_day(self.time))
        return adjusted_prices(self.table, symbol_or_id, adjust)

    def fundamentals(
        self,
        symbol_or_id: str | int,
        items: Iterable[str] | None = None,
        period: str | None = None,
        adjust: Basis = "none",
    ) -> pl.DataFrame:
        """One company's statement items as they stood then, a row for each item and period.

        `period` is "Q", "FY" or "TTM", each with the balances of its last days, or "instant". An id is a `security_id`.
        `adjust="split"` puts share counts and amounts per share on the snapshot's split basis.
        """
        return fundamentals_of(self._stored, self.time, symbol_or_id, items, period, adjust)

    def export(self, extract: str, path: str | os.PathLike[str]) -> dict[str, Any]:
        """Writes an extract to a Parquet file. Returns its `features` and `labels`, which a JSON file beside it has."""
        return export_extract(self._stored, extract, self.time, Path(path))

    def sql(self, query: str) -> pl.DataFrame:
        from pitdb.reader.sql import run_query

        return run_query(self._stored, query, self.time)
