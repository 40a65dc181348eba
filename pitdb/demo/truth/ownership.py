"""Who is long and short: short interest and volume, insiders' trades and managers' holdings."""

from datetime import date

import numpy as np
import polars as pl

from pitdb.demo.truth.filings import filing_rows
from pitdb.demo.truth.roster import Company, Security
from pitdb.demo.truth.trading import Trading
from pitdb.demo.truth.world import Array, World, at_hours, mean_reverting, month_ends

MANAGERS = {
    9_900_001: "Larkfield Capital (Simulated) LP",
    9_900_002: "Oxbarrow Advisors (Simulated) LLC",
    9_900_003: "Tindermere Funds (Simulated) Trust",
}
_INSIDERS = (("Simm Ada", "Chief Executive Officer"), ("Simm Boris", "Chief Financial Officer"))
_FIRST_INSIDER_CIK = 8_000_001
_SHORT_INTEREST_FROM = np.datetime64("2017-12-29")
_SHORT_VOLUME_FROM = date(2018, 8, 1)
_FAILS_FROM = date(2006, 1, 1)
_FORM_4_FROM = np.datetime64("2003-06-30")
_FORM_13F_FROM = np.datetime64("2013-06-30")


def _months(world: World) -> Array:
    return np.arange(world.days[0].astype("datetime64[M]"), np.datetime64(world.size.horizon, "M") + 1)


def settlements(world: World) -> Array:
    """Positions of the trading days on or before each 15th and month end."""
    months = _months(world)
    due = np.sort(np.concatenate([months.astype("datetime64[D]") + 14, month_ends(months)]))
    return np.searchsorted(world.days, due[due >= _SHORT_INTEREST_FROM], side="right") - 1


def short_interest(world: World, security: Security, bars: pl.DataFrame, shares: float) -> pl.DataFrame:
    """`shares_short` is the first print. A revision shows only in the next row's `previous_short`."""
    company = security.company
    rng = world.rng(f"short{security.share_class}", company.number)
    row = settlements(world) - world.index(company.listed_on)
    row = row[(row >= 0) & (row < len(bars))]
    day = row + world.index(company.listed_on)
    part = rng.uniform(0.01, 0.06) * np.exp(0.3 * mean_reverting(rng, len(row) + 1, 0.9))[1:]
    true = (shares * security.weight * bars["split"].cum_prod().to_numpy()[row] * part).astype(np.int64)
    misprinted = np.zeros(len(row), dtype=bool)
    if company.case == "short_interest_revision":
        misprinted[np.flatnonzero(day >= world.index(company.case_day))[:1]] = True
    columns = {
        "settlement_date": world.days[day],
        "published_on": world.days[day + 7],
        "shares_short": np.where(misprinted, true * 5 // 4, true),
        "previous_short": np.append(0, true)[:-1],
        "revises_previous": np.append(False, misprinted)[:-1],
        "split": np.diff(bars["split"].cum_prod().to_numpy()[row], prepend=1.0) != 0,
        "average_volume": bars["volume"].rolling_mean(10, min_samples=1).cast(pl.Int64).gather(row),
    }
    return pl.DataFrame(columns).with_columns(cusip=pl.lit(security.cusip))


def short_volume(world: World, company: Company, bars: pl.DataFrame) -> pl.DataFrame:
    """FINRA sees only the trades made off the exchanges."""
    bars = bars.filter(pl.col("date") >= _SHORT_VOLUME_FROM)
    total = bars["volume"] * 2 // 5
    short = total * pl.Series(world.rng("short volume", company.number).uniform(0.3, 0.6, len(bars)))
    return bars.select("cusip", "date", short_volume=short.cast(pl.Int64), total_volume=total)


def fails(bars: pl.DataFrame) -> pl.DataFrame:
    """Every stock fails to deliver a little on its first trading day of each half month."""
    day = pl.col("date").dt
    opens_half = pl.struct("cusip", month=day.month_start(), half=day.day() < 15).is_first_distinct()
    rows = bars.filter(pl.col("date") >= _FAILS_FROM).filter(opens_half)
    return rows.select("cusip", "date", "close", shares=1 + pl.col("volume") // 500)


def insider_trades(world: World, company: Company, bars: pl.DataFrame, path: Trading) -> pl.DataFrame:
    """One trade in the primary stock for each Form 4, the first soon after the listing."""
    rng = world.rng("insiders", company.number)
    row = np.cumsum(np.append(3, rng.integers(20, 90, len(path.days) // 20)))
    row = row[row < len(path.days) - 2]
    row = row[path.days[row] >= _FORM_4_FROM]
    days, who = path.days[row + 2], rng.integers(0, len(_INSIDERS), len(row))
    shares = rng.integers(1, 60, len(row)) * 100
    bought = rng.random(len(row)) < 0.35
    change = np.where(bought, shares, -shares)
    basis = path.basis(path.days[row])
    held = sum((who == one) * (2e6 + np.cumsum((who == one) * change / basis)) for one in range(len(_INSIDERS)))
    return filing_rows(
        company.cik,
        "insider",
        days,
        at_hours(days, rng.uniform(16.2, 21.5, len(row))),
        form="4",
        period_end=path.days[row],
        cusip=company.securities[0].cusip,
        owner_cik=_FIRST_INSIDER_CIK + company.number * len(_INSIDERS) + who,
        owner=np.array(_INSIDERS)[who, 0],
        title=np.array(_INSIDERS)[who, 1],
        code=np.where(bought, "P", "S"),
        shares=shares,
        price=bars["close"].to_numpy()[row],
        shares_after=(held * basis).clip(0).round().astype(np.int64),
    )


def manager_filings(world: World) -> pl.DataFrame:
    months = _months(world)
    ends = month_ends(months[months.astype(int) % 3 == 2])
    ends = ends[ends >= _FORM_13F_FROM]
    frames = []
    for place, cik in enumerate(MANAGERS):
        days = world.days[np.searchsorted(world.days, ends + 42 - 6 * place)]
        accepted = at_hours(days, world.rng("13F", cik).uniform(14, 17.3, len(days)))
        frames.append(filing_rows(cik, "holdings", days, accepted, form="13F-HR", period_end=ends))
    return pl.concat(frames)


def holdings(
    world: World, security: Security, bars: pl.DataFrame, shares: float, filings: pl.DataFrame
) -> pl.DataFrame:
    """Each manager holds the stock in most quarters. `value` is in dollars."""
    company = security.company
    rng = world.rng(f"holdings{security.share_class}", company.number)
    part = rng.uniform(0.02, 0.12, len(filings)) * (rng.random(len(filings)) < 0.85)
    closes = bars.select("cusip", "date", "close", basis=pl.col("split").cum_prod())
    held = (pl.col("part") * pl.col("basis") * shares * security.weight).cast(pl.Int64)
    return (
        filings.with_columns(part=pl.Series(part))
        .filter(pl.col("part") > 0, pl.col("period_end").is_between(company.listed_on, company.last_trade))
        .sort("period_end", "cik")
        .join_asof(closes, left_on="period_end", right_on="date")
        .select(
            pl.col("cik").alias("manager_cik"),
            *("accession", "filing_date", "accepted_at", "period_end", "cusip"),
            shares=held,
            value=(held * pl.col("close")).round().cast(pl.Int64),
        )
    )
