"""Carries a number of shares from one day's split basis to another's, where that can be known."""

from dataclasses import dataclass
from typing import Self

import polars as pl

from pitdb.contract.ordering import join_latest
from pitdb.contract.step import Inputs, Use
from pitdb.tables.action_coverage import ACTION_COVERAGE, with_coverage
from pitdb.tables.corporate_actions import CORPORATE_ACTIONS
from pitdb.tables.daily_returns import DAILY_RETURNS

_YEARS_BACK = 2
BASIS = (
    Use(DAILY_RETURNS, back=_YEARS_BACK, where=lambda _: pl.col("ret").is_null() & pl.col("gap_ret").is_null()),
    Use(CORPORATE_ACTIONS, back=_YEARS_BACK),
    Use(ACTION_COVERAGE, back=_YEARS_BACK, during=("start_date", "end_date")),
)
"""What a step must use to make a `ShareBasis`."""

FOLLOWS_UNSEEN_DAYS = pl.col("ret_status").is_in(["first_day", "gap"])
IS_BREAK = pl.col("ret").is_null() & ~FOLLOWS_UNSEEN_DAYS

_TOTALS = {"splits": 1.0, "breaks": 0, "gaps": 0}


@dataclass(frozen=True)
class ShareBasis:
    running_totals: pl.DataFrame
    coverage: pl.LazyFrame

    @classmethod
    def of(cls, inputs: Inputs) -> Self:
        splits = inputs[CORPORATE_ACTIONS].filter(kind="split").select("security_id", date="ex_date", splits="value")
        doubts = inputs[DAILY_RETURNS].select(
            "security_id", "date", breaks=IS_BREAK.cast(pl.Int32), gaps=FOLLOWS_UNSEEN_DAYS.cast(pl.Int32)
        )
        # A factor below 1 that is no split's ratio hides a reverse split beside the spin-off.
        hidden = inputs[CORPORATE_ACTIONS].filter(pl.col("kind") == "spin_off", pl.col("value") < 1)
        doubts = pl.concat([doubts, hidden.select("security_id", date="ex_date", breaks=1, gaps=0)])
        totals = (
            splits.join(
                doubts.group_by("security_id", "date").sum(), on=["security_id", "date"], how="full", coalesce=True
            )
            .sort("date", "security_id")
            .with_columns(
                pl.col("splits").fill_null(1.0).cum_prod().over("security_id"),
                pl.col("breaks", "gaps").fill_null(0).cum_sum().over("security_id"),
            )
        )
        return cls(totals.collect(), inputs[ACTION_COVERAGE])

    def between(self, rows: pl.LazyFrame, start: pl.Expr, end: pl.Expr) -> pl.LazyFrame:
        """Adds `splits`, the new shares at the end for each one at the start, and `new_shares`, the same if sure.

        A break may be a split that no file records. So may days without prices, unless a split list covers them.
        """
        rows = rows.with_columns(_start=start, _end=end)
        for day in ("_start", "_end"):
            totals = self.running_totals.lazy().rename({name: name + day for name in ("date", *_TOTALS)})
            rows = join_latest(rows, totals, day, f"date{day}", by="security_id")
            rows = rows.with_columns(pl.col(name + day).fill_null(nothing) for name, nothing in _TOTALS.items())
        is_listed = (pl.col("split_covered_since") <= pl.col("_start")).fill_null(False)
        is_sure = (pl.col.breaks_end == pl.col.breaks_start) & (is_listed | (pl.col.gaps_end == pl.col.gaps_start))
        return (
            with_coverage(rows, self.coverage, "split", "_end")
            .with_columns(splits=pl.col("splits_end") / pl.col("splits_start"))
            .with_columns(new_shares=pl.when(is_sure).then("splits"))
            .drop("split_covered_since", *(name + day for name in ("", "date", *_TOTALS) for day in ("_start", "_end")))
        )
