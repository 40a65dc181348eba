"""The factor panel for each day or week, computed from a release as it stood at an instant."""

from collections.abc import Sequence
from datetime import date, datetime
from numbers import Integral
from typing import Literal

import polars as pl
from polars import col

from pitdb.clock import calendar
from pitdb.contract.step import Inputs, Use
from pitdb.contract.table import Table
from pitdb.contract.visibility import as_stored_at
from pitdb.contract.years import FIRST_YEAR, UNDATED
from pitdb.errors import PitdbError, UsageError
from pitdb.reader.stored import Stored
from pitdb.research.days.features import CONTEXT, USES, stock_days
from pitdb.research.days.labels import forward_returns
from pitdb.research.panel.factor_panel import FACTOR_PANEL
from pitdb.tables.daily_returns import DAILY_RETURNS
from pitdb.tables.delistings import DELISTINGS

_PERIODS = {"day": "1d", "week": "1w", "month": "1mo"}
_LONGEST_HORIZON = 2520
_SESSIONS_OF_WAITING = 70
"""How far past a horizon the bars are read, to tell a delisting from a pause."""


def panel_of(
    stored: Stored,
    time: datetime,
    every: Literal["day", "week", "month"],
    first: date,
    last: date,
    horizons: Sequence[int],
) -> pl.DataFrame:
    if every not in _PERIODS:
        raise UsageError(f"every must be 'day', 'week' or 'month', not {every!r}.")
    if not all(isinstance(days, Integral) and 1 <= days <= _LONGEST_HORIZON for days in horizons):
        raise UsageError(
            f"horizons are whole numbers of trading days, from 1 to {_LONGEST_HORIZON:,}, such as [1, 5, 21]."
        )
    if not stored.release.work:
        raise PitdbError(f"Release {stored.release.id} is older than this panel. `pitdb build` makes a new one.")
    period = col.date.dt.truncate(_PERIODS[every])
    ends = calendar.sessions().filter(
        period != period.shift(-1), col.date.is_between(first, last), col.close_at <= time
    )
    priced = [part.year for part in stored.release.table("prices").parts]
    years = (
        ends.select("date", year=col.date.dt.year().clip(FIRST_YEAR))
        .filter(col.year.is_in(priced))
        .partition_by("year")
    )
    # With no days, any will do to give the columns.
    asked = [days["date"] for days in years] or [pl.Series([calendar.FIRST_DAY.replace(year=FIRST_YEAR)])]
    return pl.concat(_year(stored, time, days, list(dict.fromkeys(map(int, horizons)))) for days in asked)


def _year(stored: Stored, time: datetime, days: pl.Series, horizons: list[int]) -> pl.DataFrame:
    year = max(days[-1].year, FIRST_YEAR)
    inputs = Inputs({use.input: _seen(stored, time, use, year) for use in USES}, year)
    features = [column.name for column in stored.release.table(FACTOR_PANEL.name).columns if column.role == "feature"]
    rows = stock_days(inputs, days, features).select("security_id", "symbol", "date", "cutoff_at", *features, *CONTEXT)
    if horizons:
        reach = pl.select(calendar.trading_days_after(pl.lit(days[-1]), max(horizons) + _SESSIONS_OF_WAITING)).item()
        returns = stored.at(DAILY_RETURNS.name, time).filter(col.date.is_between(days[0], reach or date.max))
        labels = forward_returns(returns, stored.at(DELISTINGS.name, time), horizons, time)
        rows = rows.join(labels, on=["security_id", "date"], how="left")
    return rows.sort("date", "security_id").collect(engine="in-memory")


def _seen(stored: Stored, time: datetime, use: Use, year: int) -> pl.LazyFrame:
    """What a step would see of the input for that year, had it run at that instant."""
    table = use.input
    assert isinstance(table, Table)
    years = use.years(year) or ()
    parts = (stored.release.tables | stored.release.work)[table.name].parts
    keys = [part.key for part in parts if part.year == UNDATED or part.year in years]
    rows = stored.storage.scan(keys) if keys else stored.storage.scan([parts[0].key]).clear()
    return use.narrowed(as_stored_at(rows, table.hindsight, time), year)
