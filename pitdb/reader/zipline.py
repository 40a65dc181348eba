"""Bars and actions as the folder that zipline's `csvdir` bundle ingests."""

import re
from datetime import date
from pathlib import Path
from typing import NamedTuple

import polars as pl
from polars import col

from pitdb.contract.ordering import batches_of
from pitdb.errors import UsageError
from pitdb.reader.matrix import distinct_symbols
from pitdb.reader.prices import FIGURES, Bars
from pitdb.tables.daily_returns import IS_WITHHELD

FIRST_DAY = date(1990, 1, 1)
"""Where zipline's calendar begins. It refuses an earlier bar."""

_BAR = ["security_id", "date"]
_BATCH_ROWS = 2_000_000


class Written(NamedTuple):
    stocks: int
    bars: int
    unpriced: int
    """Bars that are left out, since only their adjusted levels are known."""
    early: int
    withheld: int
    """Moves that pitdb gives no return for, and zipline will take as real."""


def write_csvdir(bars: Bars, folder: Path) -> Written:
    stored, time, daily = bars.stored, bars.time, folder / "daily"
    if daily.exists() and any(daily.iterdir()):
        raise UsageError(f"{daily} is not empty, and zipline would ingest its old files too. Name a new folder.")
    every = stored.at("prices", time)
    traded = every.drop_nulls("close").filter(col.date >= FIRST_DAY)
    sizes = traded.group_by("security_id").len().collect()
    names = distinct_symbols(sizes["security_id"], bars)
    sessions = stored.history("trading_calendar").select("date").collect()
    daily.mkdir(parents=True, exist_ok=True)
    for ids in batches_of(sizes, "security_id", _BATCH_ROWS):
        is_own = col.security_id.is_in(ids.implode())
        rows = _rows(
            traded.filter(is_own).collect(), stored.at("corporate_actions", time).filter(is_own).collect(), sessions
        )
        for (security_id,), own in rows.partition_by("security_id", as_dict=True, include_key=False).items():
            # zipline ends a file's symbol at its first dot, and finds BRK.B under BRK_B.
            own.write_csv(daily / (re.sub(r"\W", "_", names[security_id]) + ".csv"))
    left_out = every.select(unpriced=col.close.null_count(), early=col.close.filter(col.date < FIRST_DAY).count())
    withheld = stored.at("daily_returns", time).filter(
        IS_WITHHELD, col.date >= FIRST_DAY, col.security_id.is_in(sizes["security_id"].implode())
    )
    unpriced, early = left_out.collect().row(0)
    return Written(sizes.height, int(sizes["len"].sum()), unpriced, early, withheld.select(pl.len()).collect().item())


def _rows(bars: pl.DataFrame, actions: pl.DataFrame, sessions: pl.DataFrame) -> pl.DataFrame:
    """A row for each session of a stock's life, as zipline demands. It reads a bar of zeros as none."""
    days = sessions["date"]
    lives = bars.group_by("security_id").agg(first=col.date.min(), last=col.date.max())
    places = pl.int_ranges(days.search_sorted(lives["first"]), days.search_sorted(lives["last"]) + 1)
    grid = (
        lives.select("security_id", place=places)
        .explode("place")
        .select("security_id", date=pl.lit(days).gather("place"))
    )
    # A spin-off goes as a split, which keeps a holding's value.
    by_day = (
        actions.sort("ex_date")
        .join_asof(sessions, left_on="ex_date", right_on="date", strategy="forward")
        .group_by(_BAR)
        .agg(dividend=col.value.filter(kind="dividend").sum(), split=col.value.filter(col.kind != "dividend").product())
    )
    rows = grid.join(bars, on=_BAR, how="left").join(by_day, on=_BAR, how="left").sort(_BAR)
    levels = (pl.coalesce(name, "close", 0.0) for name in FIGURES[:-1])
    return rows.select(
        *_BAR,
        *levels,
        col.volume.fill_null(0).round().cast(pl.Int64),
        col.dividend.fill_null(0.0),
        col.split.fill_null(1.0),
    )
