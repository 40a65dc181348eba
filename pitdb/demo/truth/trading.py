"""A company's share price, with the planted effects in it, and its splits and dividends."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from pitdb.demo.truth.roster import Company, Security
from pitdb.demo.truth.schedule import Schedule
from pitdb.demo.truth.world import OWN_VOLATILITY, PLANTED, Array, World, mean_reverting

DECLARED_DAYS_AHEAD = 10
_QUARTERLY_YIELD = 0.005
_LAST_DAYS = 40  # how long a failure or a takeover takes
_STORY_SPLITS = {"split": (4.0, 240.0), "reverse_split": (0.1, 3.0)}  # the ratio, and the price before it


@dataclass(frozen=True)
class Trading:
    """One entry for each trading day. `value` is the price of a share that has never been split."""

    days: Array
    value: Array
    overnight: Array
    split: Array
    dividend: Array

    def basis(self, days: Array) -> Array:
        """How many shares one original share had become by each of `days`."""
        return np.append(1.0, np.cumprod(self.split))[np.searchsorted(self.days, days, side="right")]


def trading(world: World, company: Company, plan: Schedule, gp_at: Array) -> Trading:
    """The price path. `gp_at` is gross profit / assets in each statement filing."""
    rng = world.rng("trading", company.number)
    first, stop = world.index(company.listed_on), world.index(company.removed_on)
    days, count = world.days[first:stop], stop - first
    noise = rng.uniform(0.8, 1.2) * world.market_returns[first:stop] + rng.normal(0, OWN_VOLATILITY, count)
    jumps, expected = (effect[first:stop] for effect in _planted(world, company, plan, gp_at))
    if company.fate == "bankruptcy":
        expected[-_LAST_DAYS:] -= 0.015
    elif company.fate == "acquisition":
        jumps[-_LAST_DAYS] += 0.2
        noise[-_LAST_DAYS:] *= 0.1

    pays = np.zeros(count, dtype=bool)
    pays[int(rng.integers(20, 60)) :: 63] = company.pays_dividends
    value = np.cumprod((1 + noise + jumps + expected) * (1 - _QUARTERLY_YIELD * pays))
    split = np.ones(count)
    if company.case in _STORY_SPLITS:
        index = world.index(company.case_day) - first
        split[index], price = _STORY_SPLITS[company.case]
        value *= price / value[index - 1]
    else:
        value *= rng.uniform(25, 110)
    _keep_price_in_range(value, split)
    declared = np.roll(value, DECLARED_DAYS_AHEAD) / np.cumprod(split)
    dividend = (_QUARTERLY_YIELD * declared).round(2).clip(0.01) * (pays & (split == 1))
    return Trading(days, value, jumps + 0.3 * noise - _QUARTERLY_YIELD * pays, split, dividend)


def _planted(world: World, company: Company, plan: Schedule, gp_at: Array) -> tuple[Array, Array]:
    """Announcement jumps, and the expected return from drift and the premium, on every day of the world."""
    count = len(world.days)
    surprises = np.zeros(count)
    surprises[plan.reports.day + company.after_close] = plan.quarters.surprise[plan.reports.quarter]
    drift = np.convolve(surprises, np.append(0.0, np.ones(PLANTED.drift_days)))[:count]
    scores = np.append(0.0, (gp_at - PLANTED.gp_at_mean) / PLANTED.gp_at_deviation)
    public = scores[np.searchsorted(plan.statements.day, np.arange(count))]
    return PLANTED.jump * surprises, PLANTED.drift / PLANTED.drift_days * drift + PLANTED.premium / 21 * public


def _keep_price_in_range(value: Array, split: Array) -> None:
    """Twice a year, add a split where the price has run away."""
    for index in range(125, len(value), 126):
        price = value[index - 1] / split[: index + 1].prod()
        if split[index] == 1 and not 1.5 < price < 400:
            split[index] = 3.0 if price >= 400 else 0.1


def bars(world: World, security: Security, path: Trading, shares: float) -> pl.DataFrame:
    """The bars as traded. `ret` is the total return that the rounded closes and the day's actions give."""
    rng, count = world.rng(f"bars{security.share_class}", security.company.number), len(path.days)
    basis = np.cumprod(path.split)
    value = path.value * (0.98 + 0.003 * mean_reverting(rng, count, 0.9) if security.share_class == "B" else 1)
    close = (value / basis).round(2).clip(0.01)
    opening = (np.append(value[0], value[:-1]) * (1 + path.overnight) / basis).round(2).clip(0.01)
    reach = 1 + rng.exponential(0.004, (2, count))
    turnover = rng.lognormal(-5.3, 0.35, count) * (1 + 40 * np.abs(path.overnight))
    returns = (close + path.dividend) * path.split / np.append(np.nan, close[:-1]) - 1
    columns = {
        "date": path.days,
        "open": opening,
        "high": (np.maximum(opening, close) * reach[0]).round(2),
        "low": (np.minimum(opening, close) / reach[1]).round(2),
        "close": close,
        "volume": np.ceil(shares * security.weight * basis * turnover).astype(np.int64),
        "split": path.split,
        "dividend": path.dividend,
        "ret": returns,
    }
    return pl.DataFrame(columns, nan_to_null=True).select(pl.lit(security.cusip).alias("cusip"), pl.all())


def actions(prices: pl.DataFrame) -> pl.DataFrame:
    is_split = pl.col("split") != 1
    return prices.filter(is_split | (pl.col("dividend") > 0)).select(
        "cusip",
        ex_date="date",
        kind=pl.when(is_split).then(pl.lit("split")).otherwise(pl.lit("dividend")),
        value=pl.when(is_split).then("split").otherwise("dividend"),
    )
