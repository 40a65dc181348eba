"""Economic series with their vintages, and the factor returns."""

from typing import NamedTuple

import numpy as np
import polars as pl

from pitdb.demo.truth.world import Array, World, mean_reverting, month_ends


class Series(NamedTuple):
    title: str
    release_id: int
    frequency: str
    level: float
    growth: float = 0.0  # a period; a series without it is a rate


RELEASES = {
    10: "Consumer Price Index",
    13: "G.17 Industrial Production and Capacity Utilization",
    18: "H.15 Selected Interest Rates",
    50: "Employment Situation",
    53: "Gross Domestic Product",
    209: "ICE BofA Indices",
    304: "Interest Rate Spreads",
}
SERIES = {
    "GDP": Series("Gross domestic product", 53, "Quarterly", 20_000, 0.012),
    "GDPC1": Series("Real gross domestic product", 53, "Quarterly", 19_000, 0.006),
    "CPIAUCSL": Series("Consumer prices", 10, "Monthly", 260, 0.0025),
    "CPILFESL": Series("Core consumer prices", 10, "Monthly", 270, 0.002),
    "INDPRO": Series("Industrial production", 13, "Monthly", 100, 0.001),
    "PAYEMS": Series("Nonfarm payrolls", 50, "Monthly", 145_000, 0.001),
    "UNRATE": Series("Unemployment rate", 50, "Monthly", 4.5),
    "DGS10": Series("10-year Treasury yield", 18, "Daily", 3.5),
    "DGS2": Series("2-year Treasury yield", 18, "Daily", 2.8),
    "DTB3": Series("3-month Treasury bill rate", 18, "Daily", 2.5),
    "BAA10Y": Series("Baa spread", 304, "Daily", 2.2),
    "BAMLC0A0CM": Series("Investment-grade spread", 209, "Daily", 1.3),
    "BAMLH0A0HYM2": Series("High-yield spread", 209, "Daily", 4.2),
}
# Days from a period's end to each print of it.
_RELEASE_LAG_DAYS = {"Daily": (1,), "Monthly": (10, 40), "Quarterly": (28, 58, 88)}


def macro(world: World) -> pl.DataFrame:
    """One row for each print that changed a value."""
    prints = pl.concat(_prints(world, name, series) for name, series in SERIES.items())
    changed = pl.col("value").ne_missing(pl.col("value").shift().over("series_id", "date"))
    return prints.sort("series_id", "date", "published_on").filter(changed)


def _prints(world: World, name: str, series: Series) -> pl.DataFrame:
    rng = world.rng(name)
    starts, ends = _periods(world, series.frequency)
    if series.growth:
        true = series.level * np.exp(np.cumsum(rng.normal(series.growth, series.growth / 2, len(starts))))
    else:
        true = series.level * np.exp(0.2 * mean_reverting(rng, len(starts), 0.99))
    lags = _RELEASE_LAG_DAYS[series.frequency]
    frames = []
    for lag in lags:
        error = 0 if lag == lags[-1] else rng.normal(0, 0.002, len(starts))
        published = world.days[np.searchsorted(world.days, ends + lag)]
        frames.append(pl.DataFrame({"date": starts, "published_on": published, "value": true * (1 + error)}))
    return pl.concat(frames).select(pl.lit(name).alias("series_id"), "date", "published_on", pl.col("value").round(2))


def _periods(world: World, frequency: str) -> tuple[Array, Array]:
    days = world.days[: world.index(world.size.horizon)]
    if frequency == "Daily":
        return days, days
    length = 3 if frequency == "Quarterly" else 1
    months = np.unique(days.astype("datetime64[M]"))[::length]
    return months.astype("datetime64[D]"), month_ends(months + length - 1)


def factors(world: World) -> pl.DataFrame:
    """Daily returns. Only the market's is in the stocks; the others are noise."""
    riskless, count = 0.0001, len(world.days)
    noise = {name: world.rng(name).normal(0, 0.004, count) for name in ("SMB", "HML", "RMW", "CMA", "Mom")}
    excess = world.market_returns - riskless
    return pl.DataFrame({"date": world.days, "Mkt-RF": excess, **noise, "RF": np.full(count, riskless)})
