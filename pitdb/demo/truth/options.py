"""Option chains: Black-Scholes at a zero rate, with the next report's jump in the variance."""

import math
from datetime import date

import numpy as np
import polars as pl

from pitdb.demo.truth.world import MARKET_VOLATILITY, OWN_VOLATILITY, PLANTED, Array, World

OPTIONS_FROM = date(2008, 1, 2)
_WEEKS_AHEAD = np.array([0, 1, 4])
_normal_cdf = np.vectorize(lambda x: (1 + math.erf(x / math.sqrt(2))) / 2)


def chain(world: World, root: str, day: date, spot: float, reactions: Array) -> pl.DataFrame:
    """The closing quotes of `day`. `reactions` are the days on which the stock will answer a report."""
    fridays = np.busday_offset(np.datetime64(day), _WEEKS_AHEAD, roll="forward", weekmask="Fri")
    expiries = np.searchsorted(world.days, fridays, side="right") - 1
    step = 0.1 if spot < 5 else 0.5 if spot < 60 else 2.5
    strikes = step * np.arange(max(1, int(0.8 * spot / step)), int(1.2 * spot / step) + 2)
    last, strike, sign = (grid.ravel() for grid in np.meshgrid(expiries, strikes.round(2), [1, -1], indexing="ij"))
    expiry = world.days[last]
    days_left = np.maximum(last - world.index(day), 0.01)
    jumps = ((reactions > np.datetime64(day)) & (reactions <= expiry[:, None])).sum(axis=1)
    deviation = np.sqrt(days_left * (MARKET_VOLATILITY**2 + OWN_VOLATILITY**2) + jumps * PLANTED.implied_jump**2)
    d1 = np.log(spot / strike) / deviation + deviation / 2
    delta, exercised = sign * _normal_cdf(sign * d1), sign * _normal_cdf(sign * (d1 - deviation))
    price, years = (spot * delta - strike * exercised).clip(0), days_left / 252
    density = np.exp(-(d1**2) / 2) / math.sqrt(2 * math.pi)
    margin, interest = 0.01 + 0.015 * price, (4000 * np.exp(-12 * np.abs(strike / spot - 1))).astype(np.int64)
    quotes = pl.DataFrame(
        {
            "expiry": expiry,
            "strike": strike,
            "option_type": np.where(sign > 0, "call", "put"),
            "bid": (price - margin).clip(0).round(2),
            "ask": (price + margin).round(2),
            "mark": price.round(2),
            "volume": interest // 5,
            "open_interest": interest,
            "iv": deviation / np.sqrt(years),
            "delta": delta,
            "gamma": density / (spot * deviation),
            "theta": -spot * density * deviation / (2 * 365 * years),
            "vega": spot * density * np.sqrt(years) / 100,
            "rho": strike * years * exercised / 100,
        }
    )
    contract = pl.concat_str(
        pl.lit(root),
        pl.col("expiry").dt.strftime("%y%m%d"),
        pl.col("option_type").str.head(1).str.to_uppercase(),
        (pl.col("strike") * 1000).round().cast(pl.Int64).cast(pl.String).str.zfill(8),
    )
    return quotes.with_columns(contract=contract, date=pl.lit(day))
