"""Whether the tables that should keep growing still do. It is judged by the data, not by when a job last ran."""

from datetime import datetime, timedelta
from typing import NamedTuple

import polars as pl

from pitdb.store.home import Home
from pitdb.store.releases import Releases

LONGEST_SILENCE = {
    "prices": timedelta(days=5),
    "daily_returns": timedelta(days=5),
    "short_volume": timedelta(days=6),
    "economic_series": timedelta(days=10),
    "short_interest": timedelta(days=21),
    "factor_panel": timedelta(days=35),
    "filings": timedelta(days=100),
    "fundamentals": timedelta(days=135),
    "earnings": timedelta(days=135),
}
"""Each allows for a long weekend, and for a watchlist of one company."""


class Freshness(NamedTuple):
    newest: datetime | None
    """When the newest row became public. None for an empty table, which no feed is behind."""
    is_fresh: bool


def freshness_of(home: Home, table: str, now: datetime) -> Freshness:
    release = Releases(home.storage).current()
    if release is None or table not in release.tables:
        return Freshness(None, True)
    rows = home.storage.scan([part.key for part in release.tables[table].parts])
    newest = rows.filter(pl.col("available_at") <= now).select(pl.max("available_at")).collect().item()
    return Freshness(newest, newest is None or now - newest <= LONGEST_SILENCE[table])
