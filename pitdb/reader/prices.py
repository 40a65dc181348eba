"""Bars, adjusted for the splits and dividends that a snapshot knows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal, get_args

import polars as pl

from pitdb.clock.instants import day_of
from pitdb.errors import UsageError
from pitdb.reader.stored import Stored

Adjust = Literal["none", "split", "total"]

FIGURES = ("open", "high", "low", "close", "volume")
RETURNS = ("ret", "ret_status")

_BAR = ["security_id", "date"]
_LARGEST_UNEXPLAINED_MOVE = 0.25
_RETURN_TOLERANCE = 0.02


@dataclass(frozen=True)
class Bars:
    """The bars of some securities, or of all, between two days."""

    stored: Stored
    time: datetime
    security_ids: Sequence[int] | None
    first: date = date.min
    last: date = date.max

    def adjusted(self, adjust: Adjust, columns: Collection[str] | None = None) -> pl.DataFrame:
        """Every column of `prices` and the returns, in order; or, sooner, those columns in any order."""
        if adjust not in get_args(Adjust):
            raise UsageError(f"adjust must be 'none', 'split' or 'total', not {adjust!r}.")
        in_range = pl.col("date").is_between(self.first, self.last)
        if columns and set(columns) <= set(RETURNS):
            return self._own("daily_returns").filter(in_range).select(*_BAR, *columns).collect()
        if columns and adjust == "none":
            return self._own("prices").filter(in_range).select(*_BAR, *columns).collect()
        # A later split or dividend changes every level before it.
        is_needed = in_range if adjust == "none" else pl.col("date") >= self.first
        bars = self._own("prices").filter(is_needed)
        bars = bars.select(*_BAR, *dict.fromkeys(["close", *columns])) if columns else bars
        returns = (
            self._own("daily_returns").filter(is_needed).select(*_BAR, "ret", *([] if columns else ["ret_status"]))
        )
        rows = (
            bars.join(returns, on=_BAR, how="left", maintain_order="left")
            .sort("security_id", maintain_order=True)
            .collect()
        )
        return rows if adjust == "none" else self._on_one_basis(rows, adjust).filter(in_range)

    def _own(self, name: str) -> pl.LazyFrame:
        rows = self.stored.at(name, self.time)
        return rows if self.security_ids is None else rows.filter(pl.col("security_id").is_in(self.security_ids))

    def _on_one_basis(self, bars: pl.DataFrame, adjust: Adjust) -> pl.DataFrame:
        actions = self._own("corporate_actions").filter(pl.col("ex_date") >= self.first).collect()
        if bars["close"].has_nulls() and "adjusted_prices" in self.stored.release.tables:  # Older releases lack it.
            bars, actions = _from_adjusted_files(bars, actions, self._own("adjusted_prices"), adjust)
        # A return that starts from a bar with no figures says nothing about the step between two traded closes.
        traded = bars.select(*_BAR, "close", pl.when(pl.col("close").shift().is_not_null()).then("ret"))
        traded = traded.with_row_index("row").drop_nulls("close")
        gaps = _sound_gaps(self._own("daily_returns"))
        steps = _steps(traded, actions, gaps, self._own("action_coverage").filter(kind="split").collect())
        factors = steps.select("row", **_factors(adjust))
        price_factor, share_factor = (
            pl.repeat(None, bars.height, dtype=pl.Float64, eager=True).scatter(factors["row"], factors[name])
            for name in ("price_factor", "share_factor")
        )
        return bars.with_columns(pl.col("^(open|high|low|close)$") / price_factor, pl.col("^volume$") * share_factor)


def _from_adjusted_files(
    bars: pl.DataFrame, actions: pl.DataFrame, adjusted: pl.LazyFrame, adjust: Adjust
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The bars with the figures of the adjusted files that were captured by then, and the actions that those lack.

    That is for the stocks whose last bar has no figures of its own.
    """
    unpriced = bars.unique("security_id", keep="last").filter(pl.col("close").is_null())["security_id"]
    usable = adjusted.filter(pl.col("basis").is_in(["split", adjust]), pl.col("security_id").is_in(unpriced.implode()))
    newest = usable.sort("available_at", "raw_sha256").unique(_BAR, keep="last").collect()
    captures = newest.group_by("security_id").agg(captured_on=day_of(pl.max("available_at")))
    figures = [name for name in FIGURES if name in bars.columns]
    is_replaced = pl.col("security_id").is_in(captures["security_id"].implode())
    filled = bars.join(newest.select(*_BAR, *figures), on=_BAR, how="left", suffix="_file", maintain_order="left")
    filled = filled.with_columns(
        pl.when(is_replaced).then(f"{name}_file").otherwise(name).alias(name) for name in figures
    )
    later = actions.join(captures, on="security_id", how="left").filter(
        (pl.col("ex_date") > pl.col("captured_on")).fill_null(True)
    )
    return filled.select(bars.columns), later


def _sound_gaps(returns: pl.LazyFrame) -> pl.DataFrame:
    """The days after unseen ones, unless the move across them was withheld. Older releases do not say that."""
    is_spanned = pl.col("gap_ret").is_not_null() if "gap_ret" in returns.collect_schema() else pl.lit(True)
    status = pl.col("ret_status")
    return (
        returns.filter(pl.col("ret").is_null(), (status == "first_day") | ((status == "gap") & is_spanned))
        .select(_BAR)
        .collect()
    )


def _steps(bars: pl.DataFrame, actions: pl.DataFrame, gaps: pl.DataFrame, coverage: pl.DataFrame) -> pl.DataFrame:
    """Each bar with the actions still to come, and how the next bar follows from it."""
    kind, value = pl.col("kind"), pl.col("value")

    def to_come(of_kind: pl.Expr) -> pl.Expr:
        return pl.when(of_kind).then(value).otherwise(1.0).cum_prod(reverse=True).over("security_id")

    def of_next_bar(figure: pl.Expr) -> pl.Expr:
        return pl.when(pl.col("security_id").shift(-1) == pl.col("security_id")).then(figure.shift(-1))

    # On one day a split comes first, since a dividend is for each share as then traded.
    ahead = (
        actions.sort("ex_date", kind == "dividend")
        .with_columns(splits=to_come(kind != "dividend"), shares=to_come(kind == "split"))
        .with_columns(cash=pl.when(kind == "dividend").then(value / pl.col("splits")).otherwise(0.0))
        .select("security_id", "ex_date", "splits", "shares", pl.col("cash").cum_sum(reverse=True).over("security_id"))
        .unique(["security_id", "ex_date"], keep="first", maintain_order=True)
    )
    level = pl.col("close") / pl.col("splits")
    steps = (
        bars.lazy()
        .join_asof(
            ahead.lazy(),
            left_on="date",
            right_on="ex_date",
            by="security_id",
            strategy="forward",
            allow_exact_matches=False,
            check_sortedness=False,
        )
        .with_columns(pl.col("splits", "shares").fill_null(1.0), pl.col("cash").fill_null(0.0))
        .with_columns(
            move=of_next_bar(level) / level,
            dividend_yield=(pl.col("cash") - of_next_bar(pl.col("cash")).fill_null(0.0)) / level,
            growth=of_next_bar(pl.col("ret")) + 1,
            next_day=of_next_bar(pl.col("date")),
        )
        .collect()
    )
    before_gaps = steps.filter(pl.col("growth").is_null()).join(
        gaps, left_on=["security_id", "next_day"], right_on=_BAR, how="semi"
    )
    covered = before_gaps.join(coverage, on="security_id").filter(
        pl.col("start_date") <= pl.col("date"), pl.col("next_day") <= pl.col("end_date")
    )
    return steps.with_columns(is_covered_gap=pl.col("row").is_in(covered["row"].implode()))


def _factors(adjust: Adjust) -> dict[str, pl.Expr]:
    """The adjustment factors: null up to the last unexplained jump, which may be a split that no file records."""
    move, growth = pl.col("move"), pl.col("growth")
    is_explained = pl.any_horizontal(
        (move - 1).abs() <= _LARGEST_UNEXPLAINED_MOVE,
        ((move + pl.col("dividend_yield")) / growth - 1).abs() < _RETURN_TOLERANCE,
        "is_covered_gap",
        move.is_null(),
    )
    next_jump_of = pl.when(~is_explained.fill_null(False)).then("security_id").backward_fill()
    is_known = next_jump_of.ne_missing(pl.col("security_id"))
    # Where there is a return, the adjusted closes give exactly that return.
    payouts = pl.coalesce(growth / move, 1 + pl.col("dividend_yield")).cum_prod(reverse=True).over("security_id")
    price_factor = pl.col("splits") * payouts if adjust == "total" else pl.col("splits")
    return {"price_factor": pl.when(is_known).then(price_factor), "share_factor": pl.when(is_known).then("shares")}
