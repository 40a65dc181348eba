"""What all simulated companies share: the size, the planted effects, the calendar and the market's return."""

import zlib
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pitdb.clock.calendar import sessions
from pitdb.errors import UsageError

Array = NDArray[Any]
MARKET_VOLATILITY = 0.008
OWN_VOLATILITY = 0.009
MAX_COMPANIES = 16_000


@dataclass(frozen=True)
class Size:
    """How much is simulated. The default caps are small, so that a short history runs into them."""

    companies: int = 24
    first_year: int = 2021
    last_day: date = date(2024, 10, 30)
    price_cap: int = 600  # rows in one FMP price reply
    filings_page: int = 40  # rows in one page of SEC submissions

    def __post_init__(self) -> None:
        if not 1 <= self.companies <= MAX_COMPANIES:
            raise UsageError(f"A simulated market has 1 to {MAX_COMPANIES:,} companies, not {self.companies}.")
        if not 1970 <= self.first_year < self.last_day.year:
            raise UsageError(f"The first year must be from 1970 to {self.last_day.year - 1}.")
        if min(self.price_cap, self.filings_page) < 1:
            raise UsageError("A reply must be allowed at least one row.")

    @property
    def horizon(self) -> date:
        """The latest day to which the market can be advanced."""
        return self.last_day + timedelta(days=180)


SMALL = Size()
FULL = Size(companies=9_000, first_year=1970, price_cap=5_000, filings_page=1_000)


@dataclass(frozen=True)
class Planted:
    """The effects in the returns. A surprise is standard normal, and known from its report on."""

    gp_at_mean: float = 0.40
    gp_at_deviation: float = 0.12
    premium: float = 0.012  # a month, per deviation of gross profit / assets in the latest filing
    jump: float = 0.05  # on the reaction day, per unit of surprise
    drift: float = 0.025  # in all, over the `drift_days` after it, per unit of surprise
    drift_days: int = 60
    implied_jump: float = 0.06  # the jump that option prices expect


PLANTED = Planted()


class World:
    """The trading days, which run well past the horizon because schedules look ahead."""

    def __init__(self, size: Size, seed: int) -> None:
        self.size, self.seed = size, seed
        first, last = date(size.first_year, 1, 1), size.horizon + timedelta(days=200)
        self.days = sessions().filter(pl.col("date").is_between(first, last))["date"].to_numpy()
        self.market_returns = self.rng("market").normal(0.0003, MARKET_VOLATILITY, len(self.days))

    def rng(self, purpose: str, number: int = 0) -> np.random.Generator:
        """A stream of its own for each purpose and company, so that the order of asking never matters."""
        return np.random.default_rng([self.seed, zlib.crc32(purpose.encode()), number])

    def index(self, day: date) -> int:
        """The position of the first trading day on or after `day`."""
        return int(np.searchsorted(self.days, np.datetime64(day)))

    def day(self, index: int) -> date:
        day: date = self.days[index].item()
        return day


def mean_reverting(rng: np.random.Generator, count: int, persistence: float) -> Array:
    """A mean-reverting series with unit variance."""
    memory = int(5 / (1 - persistence))
    weights = persistence ** np.arange(memory) * np.sqrt(1 - persistence**2)
    return np.convolve(rng.normal(size=count + memory - 1), weights, mode="valid")


def at_hours(days: Array, hours: Array) -> Array:
    """New York wall times, to the second."""
    return np.asarray(days.astype("datetime64[ms]") + (hours * 3600).astype("timedelta64[s]"))


def month_ends(months: Array) -> Array:
    return np.asarray((months + 1).astype("datetime64[D]") - 1)
