"""Ken French's factor files, in percent, up to the last whole month."""

import re
from datetime import timedelta

import polars as pl

from pitdb.demo.market import Market
from pitdb.demo.server import Reply
from pitdb.demo.wire.common import NOT_FOUND, Query, zip_reply

FILES = {
    "F-F_Research_Data_Factors": ("Mkt-RF", "SMB", "HML", "RF"),
    "F-F_Research_Data_5_Factors_2x3": ("Mkt-RF", "SMB", "HML", "RMW", "CMA", "RF"),
    "F-F_Momentum_Factor": ("Mom",),
}


def _block(returns: pl.DataFrame, pattern: str) -> list[str]:
    periods = returns.group_by(pl.col("date").dt.strftime(pattern), maintain_order=True)
    percents = periods.agg(((pl.all() + 1).product() - 1) * 100)
    rows = (f"{period:>6}" + "".join(f",{value:8.2f}" for value in values) for period, *values in percents.iter_rows())
    return [",".join(["", *returns.columns[1:]]), *rows]


def render(market: Market, path: str, query: Query) -> Reply:
    match = re.fullmatch(r"/pages/faculty/ken\.french/ftp/((.+?)(_daily)?)_CSV\.zip", path)
    if not match or match[2] not in FILES:
        return NOT_FOUND
    last = market.today.replace(day=1) - timedelta(days=1)
    returns = market.table("factors").filter(pl.col("date") <= last).select("date", *FILES[match[2]])
    lines = [f"This file was created using the {last:%Y%m} CRSP database.", "Its figures are simulated.", ""]
    lines += _block(returns, "%Y%m%d" if match[3] else "%Y%m")
    if not match[3]:
        years = returns.filter(pl.col("date").dt.year() < market.today.year)
        lines += ["", " Annual Factors: January-December ", *_block(years, "%Y")]
    return zip_reply([(f"{match[1]}.csv", "\r\n".join([*lines, ""]).encode())])
