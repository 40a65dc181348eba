"""Whether the tables that should keep growing still do. It is judged by the data, not by when a job last ran."""

from datetime import datetime, timedelta
from typing import NamedTuple

import polars as pl

from pitdb.store.home import Home
from pitdb.store.releases import Releases

LONGEST_SILENCE = {
    name: timedelta(days=days)
    for name, days in {
        "prices": 5,
        "daily_returns": 5,
        "short_volume": 6,
        "economic_series": 10,
        "short_interest": 21,
        "factor_panel": 35,
        "filings": 100,
        "fundamentals": 135,
        "earnings": 135,
    }.items()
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
