"""One security's bars, adjusted for the splits and dividends that a snapshot knows."""

from collections.abc import Callable
from contextlib import suppress
from typing import Literal, get_args

import polars as pl

from pitdb.clock.instants import day_of
from pitdb.errors import UsageError

Adjust = Literal["none", "split", "total"]

_OHLC = pl.col("open", "high", "low", "close")
_LARGEST_UNEXPLAINED_MOVE = 0.25
_RETURN_TOLERANCE = 0.02


def adjusted_prices(table: Callable[[str], pl.LazyFrame], security_id: int, adjust: Adjust) -> pl.DataFrame:
    if adjust not in get_args(Adjust):
        raise UsageError(f"adjust must be 'none', 'split' or 'total', not {adjust!r}.")

    def own(name: str) -> pl.LazyFrame:
        return table(name).filter(pl.col("security_id") == security_id)

    aliases = table("security_aliases").filter(alias_id=security_id).collect()
    security_id = aliases["security_id"][0] if aliases.height else security_id
    returns = own("daily_returns").select("date", "ret", "ret_status")
    bars = own("prices").join(returns, on="date", how="left").sort("date").collect()
    if adjust == "none":
        return bars
    actions = own("corporate_actions").sort("ex_date").collect()
    if bars.height and bars["close"][-1] is None:
        with suppress(UsageError):  # Older releases have no such table.
            bars, actions = _from_adjusted_files(bars, actions, own("adjusted_prices"), adjust)
    # A return that starts from a bar with no figures says nothing about the step between two traded closes.
    traded = bars.with_columns(pl.when(pl.col("close").shift().is_not_null()).then("ret")).drop_nulls("close")
    traded = traded.with_columns(follows_gap=pl.col("date").is_in(_sound_gaps(own("daily_returns")).implode()))
    steps = _steps(traded, actions, own("action_coverage").filter(kind="split").collect())
    factors = steps.select("date", **_factors(adjust))
    return (
        bars.join(factors, on="date", how="left", maintain_order="left")
        .with_columns(_OHLC / pl.col("price_factor"), pl.col("volume") * pl.col("share_factor"))
        .select(bars.columns)
    )


def _from_adjusted_files(
    bars: pl.DataFrame, actions: pl.DataFrame, adjusted: pl.LazyFrame, adjust: Adjust
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The bars with the figures of the adjusted files that were captured by then, and the actions that those lack."""
    usable = adjusted.filter(pl.col("basis").is_in(["split", adjust]))
    newest = usable.sort("available_at", "raw_sha256").unique("date", keep="last").collect()
    if newest.is_empty():
        return bars, actions
    figures = newest.select("date", _OHLC, "volume")
    captured_on = newest.select(day_of(pl.max("available_at"))).item()
    filled = bars.drop(figures.columns[1:]).join(figures, on="date", how="left", maintain_order="left")
    return filled.select(bars.columns), actions.filter(pl.col("ex_date") > captured_on)


def _sound_gaps(returns: pl.LazyFrame) -> pl.Series:
    """The days after unseen ones, unless the move across them was withheld. Older releases do not say that."""
    is_spanned = pl.col("gap_ret").is_not_null() if "gap_ret" in returns.collect_schema() else pl.lit(True)
    status = pl.col("ret_status")
    return returns.filter((status == "first_day") | ((status == "gap") & is_spanned)).collect()["date"]


def _steps(bars: pl.DataFrame, actions: pl.DataFrame, coverage: pl.DataFrame) -> pl.DataFrame:
    """Each bar with the actions still to come, and how the next bar follows from it."""
    kind, value = pl.col("kind"), pl.col("value")

    def to_come(of_kind: pl.Expr) -> pl.Expr:
        return pl.when(of_kind).then(value).otherwise(1.0).cum_prod(reverse=True)

    # On one day a split comes first, since a dividend is for each share as then traded.
    ahead = (
        actions.sort("ex_date", kind == "dividend")
        .with_columns(splits=to_come(kind != "dividend"), shares=to_come(kind == "split"))
        .with_columns(cash=pl.when(kind == "dividend").then(value / pl.col("splits")).otherwise(0.0))
        .select("ex_date", "splits", "shares", pl.col("cash").cum_sum(reverse=True))
        .unique("ex_date", keep="first", maintain_order=True)
    )
    level, next_day = pl.col("close") / pl.col("splits"), pl.col("date").shift(-1)
    return (
        bars.join_asof(ahead, left_on="date", right_on="ex_date", strategy="forward", allow_exact_matches=False)
        .join_asof(coverage.select("start_date", "end_date").sort("start_date"), left_on="date", right_on="start_date")
        .with_columns(pl.col("splits", "shares").fill_null(1.0), pl.col("cash").fill_null(0.0))
        .with_columns(
            move=level.shift(-1) / level,
            dividend_yield=(pl.col("cash") - pl.col("cash").shift(-1, fill_value=0.0)) / level,
            growth=pl.col("ret").shift(-1) + 1,
            is_covered_gap=pl.col("follows_gap").shift(-1) & (next_day <= pl.col("end_date")),
        )
    )


def _factors(adjust: Adjust) -> dict[str, pl.Expr]:
    """The adjustment factors: null up to the last unexplained jump, which may be a split that no file records."""
    move, growth = pl.col("move"), pl.col("growth")
    is_explained = pl.any_horizontal(
        (move - 1).abs() <= _LARGEST_UNEXPLAINED_MOVE,
        ((move + pl.col("dividend_yield")) / growth - 1).abs() < _RETURN_TOLERANCE,
        "is_covered_gap",
        move.is_null(),
    )
    is_known = is_explained.fill_null(False).cum_min(reverse=True)
    # Where there is a return, the adjusted closes give exactly that return.
    payouts = pl.coalesce(growth / move, 1 + pl.col("dividend_yield")).cum_prod(reverse=True)
    price_factor = pl.col("splits") * payouts if adjust == "total" else pl.col("splits")
    return {"price_factor": pl.when(is_known).then(price_factor), "share_factor": pl.when(is_known).then("shares")}
