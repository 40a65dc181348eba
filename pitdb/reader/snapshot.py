import os
import sys
from collections import ChainMap
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from pathlib import Path
from typing import Any, Literal

import polars as pl

from pitdb.clock.instants import Moment, as_day
from pitdb.errors import UsageError
from pitdb.reader.export import export_extract
from pitdb.reader.fundamentals import fundamentals_of
from pitdb.reader.matrix import matrix_of
from pitdb.reader.prices import Adjust, Bars
from pitdb.reader.split_basis import Basis
from pitdb.reader.stored import Stored
from pitdb.reader.symbol_lookup import Stocks, is_one, latest_holders, listed, with_last_symbols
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

    def universe(self, index: str | None = None) -> pl.DataFrame:
        """The primary common stocks trading then, or an index's members, with that day's symbol, CIK and name."""
        return universe_at(self._stored, self.time, index)

    def prices(
        self,
        symbol_or_id: Stocks | None = None,
        adjust: Adjust = "none",
        *,
        start: Moment | None = None,
        end: Moment | None = None,
    ) -> pl.DataFrame:
        """Bars and returns: as traded, or adjusted for the splits or all the actions known by then.

        A symbol means the security that held it then, or held it last. A list, or nothing for every stock, adds a
        column `symbol`, which is the snapshot's on every day.
        """
        rows = self._bars(symbol_or_id, start, end).adjusted(adjust)
        return (
            rows
            if symbol_or_id is not None and is_one(symbol_or_id)
            else with_last_symbols(rows, self._stored, self.time)
        )

    def matrix(
        self,
        column: str,
        symbols: Stocks | None = None,
        adjust: Adjust = "none",
        *,
        start: Moment | None = None,
        end: Moment | None = None,
    ) -> pl.DataFrame:
        """`date`, and a column for each symbol, of "open", "high", "low", "close", "volume" or "ret"."""
        names = None if symbols is None else listed(symbols)
        return matrix_of(self._bars(names, start, end), column, adjust, names)

    def panel(
        self,
        every: Literal["day", "week", "month"] = "month",
        *,
        start: Moment | None = None,
        end: Moment | None = None,
        horizons: Sequence[int] = (1, 5, 21),
    ) -> pl.DataFrame:
        """The factors at the last close of each period, with returns over so many trading days: `fwd_ret_5d`.

        Factors of price history, and the user's own, are those of the last month end. A label is null until known.
        """
        from pitdb.reader.panel import panel_of  # It loads the panel's rules, which other readers need not wait for.

        return panel_of(self._stored, self.time, every, *_days(start, end), horizons)

    def fundamentals(
        self,
        symbol_or_id: Stocks,
        items: Iterable[str] | None = None,
        period: str | None = None,
        adjust: Basis = "none",
    ) -> pl.DataFrame:
        """Statement items as they stood then, a row for each item and period. A list adds `symbol` and `security_id`.

        `period` is "Q", "FY" or "TTM", each with the balances of its last days, or "instant". An id is a `security_id`.
        `adjust="split"` puts share counts and amounts per share on the snapshot's split basis.
        """
        return fundamentals_of(self._stored, self.time, symbol_or_id, items, period, adjust)

    def export(self, extract: str, path: str | os.PathLike[str]) -> dict[str, Any]:
        """Writes an extract to a Parquet file. Returns its `features` and `labels`, which a JSON file beside it has."""
        return export_extract(self._stored, extract, self.time, Path(path))

    def sql(self, query: str, **frames: Any) -> pl.DataFrame:
        """A query over the snapshot. It sees Polars and pandas frames too: by keyword, or by their variables' names."""
        from pitdb.reader.sql import run_query

        caller = sys._getframe(1)
        return run_query(self._stored, query, self.time, frames, ChainMap(caller.f_locals, caller.f_globals))

    def _bars(self, stocks: Stocks | None, start: Moment | None, end: Moment | None) -> Bars:
        ids = None if stocks is None else latest_holders(self._stored, self.time, listed(stocks))
        return Bars(self._stored, self.time, ids, *_days(start, end))


def _days(start: Moment | None, end: Moment | None) -> tuple[date, date]:
    first, last = date.min if start is None else as_day(start), date.max if end is None else as_day(end)
    if first > last:
        raise UsageError(f"The start, {first}, is after the end, {last}.")
    return first, last
