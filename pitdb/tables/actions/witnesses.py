"""What the closes and the share counts say of the listed actions, and which splits they add.

`steps` are the rows of `price_steps`, and `changes` those of `share_changes`.
"""

import polars as pl
from polars import col

from pitdb.clock import calendar
from pitdb.contract.ordering import continues
from pitdb.datasets.prices import shows_no_jump
from pitdb.datasets.split_ratios import log_size, usual_ratio
from pitdb.tables.actions.lists import EVENT, IS_CORRECTION
from pitdb.tables.price_steps import LARGE_DIVIDEND_YIELD
from pitdb.tables.share_changes import could_hold, with_counts_around

_CLEARLY_BETTER_FIT = 0.1
_LARGEST_MISFIT = 0.5
_MISDATED_BY = pl.duration(days=45)
_UNDONE_WITHIN = pl.duration(days=30)
_A_DIVIDENDS_WORTH = 0.015
_TELLING_LOG_SIZE = 0.18
_SMALLEST_SPIN_OFF = 1.02
_DAY = ["security_id", "day"]


def on_the_day_of_the_jump(actions: pl.DataFrame, steps: pl.DataFrame) -> pl.DataFrame:
    """Moves a split on whose day no closes jump to a nearby day on which they do, if no list claims that one."""
    splits = _dated(actions).filter(~col.is_cash)
    unseen = _fitted(splits.filter(~IS_CORRECTION), steps).filter(shows_no_jump(col.move, col.value))
    jumps = steps.join(splits, left_on=["security_id", "date"], right_on=_DAY, how="anti")
    claimed = splits.select("security_id", "value", date="day").join(steps, on=["security_id", "date"])
    moved = (
        unseen.select(*_DAY, "value")
        .unique()
        .join(pl.concat([jumps, claimed.filter(_bears_out(col.value)).select(jumps.columns)]), on="security_id")
        .filter((col.date - col.day).abs() <= _MISDATED_BY, _bears_out(col.value, within=0.1))
        .sort(_misfit(col.value), "date")
        .unique([*_DAY, "value"], keep="first")
        .select(*_DAY, "value", is_cash=False, jumped_on="date")
    )
    rows = _dated(actions).join(moved, on=[*_DAY, "value", "is_cash"], how="left", maintain_order="left")
    return rows.with_columns(ex_date=pl.when(~IS_CORRECTION).then("jumped_on").fill_null(col.ex_date))


def filed_splits(listed: pl.DataFrame, steps: pl.DataFrame, changes: pl.LazyFrame) -> pl.DataFrame:
    """The splits in filings that no list has, each on the day whose closes fit it best."""
    filed = changes.filter(col.split != 1).collect()
    known = filed.join(listed.filter(~col.is_cash), on="security_id").filter(
        could_hold(col.ex_date), log_size(col.value / col.split) < _CLEARLY_BETTER_FIT
    )
    change = ["security_id", "start_date"]
    return (
        filed.join(known, on=change, how="anti")
        .join(steps, on="security_id")
        .filter(could_hold(col.date), _bears_out(col.split))
        .sort(_misfit(col.split), "date")
        .unique(change, keep="first", maintain_order=True)
        .unique(["security_id", "date"], keep="first")
        .select("security_id", "raw_sha256", ex_date="date", value="split", source=pl.lit("sec"))
    )


def splits_in_adjusted_files(listed: pl.DataFrame, steps: pl.DataFrame) -> pl.DataFrame:
    """The splits by which an adjusted file's return differs from the traded closes. A slip is soon undone."""
    unlisted = steps.join(
        _dated(listed).filter(~col.is_cash), left_on=["security_id", "date"], right_on=_DAY, how="anti"
    )
    found = (
        unlisted.with_columns(value=usual_ratio(col.own_growth / col.move, _A_DIVIDENDS_WORTH))
        .filter(_bears_out(col.value))
        .sort("security_id", "date", "source")
        .filter(~continues(["security_id", "date"]))
    )
    undoes = pl.all_horizontal(
        continues(["security_id"]), col.date.diff() <= _UNDONE_WITHIN, log_size(col.value * col.value.shift()) < 0.1
    )
    return found.filter(~undoes, ~undoes.shift(-1, fill_value=False)).select(
        "security_id", "value", ex_date="date", source="own_source", raw_sha256="own_sha256"
    )


def with_verdicts(actions: pl.DataFrame, steps: pl.DataFrame, changes: pl.LazyFrame) -> pl.DataFrame:
    """Adds to splits and spin-offs whether each `fits_worse` than a rival, and whether it `never_happened`."""
    dated = _dated(actions).with_columns(split_day=pl.when(~col.is_cash).then("day"))
    rows = _fitted(with_counts_around(dated, changes, "split_day"), steps, "factor")
    misfit = pl.when(~col.is_cash).then(_misfit(col.factor))
    return rows.with_columns(
        fits_worse=(misfit > misfit.min().over(EVENT) + _CLEARLY_BETTER_FIT) & ~IS_CORRECTION,
        never_happened=shows_no_jump(col.move, col.factor) & _counts_stand_still() & ~IS_CORRECTION,
    )


def with_kinds_by_counts(actions: pl.DataFrame) -> pl.DataFrame:
    """A "split" that left the share count alone was a spin-off, and an odd factor that the count followed a split."""
    is_spin_off = (col.value > 1) & _counts_stand_still() & ~IS_CORRECTION
    is_split = (log_size(col.filed_split / col.value) < 0.01) & (col.filed_split != 1) & ~col.is_cash
    return actions.with_columns(
        kind=pl.when(~col.is_cash & is_spin_off)
        .then(pl.lit("spin_off"))
        .when(is_split)
        .then(pl.lit("split"))
        .otherwise("kind")
    )


def hidden_splits(actions: pl.DataFrame) -> pl.DataFrame:
    """The filed splits that a vendor folded into one factor with a spin-off, as rows of their own."""
    fits_the_counts = log_size(col.count_growth / col.filed_split) < log_size(col.count_growth / col.value) / 3
    is_folded = (col.kind == "spin_off") | ((col.kind == "split") & fits_the_counts & ~IS_CORRECTION)
    folded = actions.filter(is_folded, col.filed_split != 1, col.value / col.filed_split > _SMALLEST_SPIN_OFF)
    splits = actions.filter(kind="split").select("security_id", split_on="ex_date", ratio="value")
    others = folded.join(splits, on="security_id").filter(
        (col.split_on - col.ex_date).abs() < 5 * _MISDATED_BY, (col.split_on != col.ex_date) | (col.ratio != col.value)
    )
    return folded.join(others, on=EVENT, how="anti").with_columns(kind=pl.lit("split"), value="filed_split")


def with_dividend_verdicts(actions: pl.DataFrame) -> pl.DataFrame:
    """Adds `is_unfounded`: a large dividend by which the price did not fall. One for each old share is converted."""
    split = pl.when(~col.is_cash, col.listed_in == col.listed_in.first().over(EVENT)).then("factor")
    rows = actions.sort("rank", "age", maintain_order=True).with_columns(split=split)
    rows = rows.with_columns(col.split.max().over(_DAY).fill_null(1.0))

    def jump(dividend: pl.Expr) -> pl.Expr:
        return log_size((col.move + dividend / col.last_close) * col.split)

    is_per_old_share = col.is_cash & (jump(col.value / col.split) + _CLEARLY_BETTER_FIT < jump(col.value))
    is_large = col.is_cash & (col.value * col.split > LARGE_DIVIDEND_YIELD * col.last_close)
    return rows.with_columns(
        value=pl.when(is_per_old_share).then(col.value / col.split).otherwise("value")
    ).with_columns(is_unfounded=is_large & (jump(col.value) > 2 * jump(pl.lit(0)) + _CLEARLY_BETTER_FIT / 2))


def _dated(actions: pl.DataFrame) -> pl.DataFrame:
    return actions.with_columns(day=calendar.trading_day_on_or_after(col.ex_date))


def _fitted(actions: pl.DataFrame, steps: pl.DataFrame, factor: str = "value") -> pl.DataFrame:
    """Adds the `move` and `last_close` of the source that fits each action best, as another may be adjusted already."""
    numbered = actions.with_row_index("_row")
    best = (
        numbered.select("_row", *_DAY, factor)
        .join(steps, left_on=_DAY, right_on=["security_id", "date"])
        .sort(_misfit(col(factor)), "source")
        .unique("_row", keep="first")
        .select("_row", "move", "last_close")
    )
    return numbered.join(best, on="_row", how="left", maintain_order="left").drop("_row")


def _misfit(split: pl.Expr) -> pl.Expr:
    return log_size(col.move * split)


def _bears_out(split: pl.Expr, within: float = _LARGEST_MISFIT) -> pl.Expr:
    return _misfit(split) < (log_size(split) / 3).clip(upper_bound=within)


def _counts_stand_still() -> pl.Expr:
    is_telling = log_size(col.factor) > _TELLING_LOG_SIZE
    return is_telling & (col.filed_split == 1) & (log_size(col.count_growth) < log_size(col.factor) / 3)
