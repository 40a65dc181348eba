"""How each source's closes move where that can prove or refute a corporate action."""

from datetime import date

import polars as pl
from polars import col

from pitdb.clock import calendar
from pitdb.contract.columns import RAW_SHA256, SECURITY_ID, Column, optional
from pitdb.contract.ordering import continues
from pitdb.contract.step import Inputs, Result, System, Use, builds
from pitdb.contract.table import Table
from pitdb.contract.years import FIRST_YEAR
from pitdb.datasets.prices import ACTIONS, BARS
from pitdb.datasets.split_ratios import log_size
from pitdb.identity.placing import PLACING, with_security_id

_DAY = Column("date", pl.Date, "The trading day.")

PRICE_STEPS = Table(
    "work.price_steps",
    "Each source's two traded closes around a jump in any source, a listed split, or a large dividend.",
    columns=(
        SECURITY_ID,
        _DAY,
        Column("source", pl.String, "The provider."),
        Column("since", pl.Date, "The day of its bar before."),
        Column("last_close", pl.Float64, "That bar's close."),
        Column("move", pl.Float64, "The day's close over that one."),
        optional("own_growth", "One plus the return that an adjusted file gives for the same two days."),
        optional("own_source", "That file's provider.", pl.String),
        optional("own_sha256", "That file.", pl.String),
    ),
    key=("security_id", "date", "source"),
    dated_by="date",
)

LISTED_ACTIONS = Table(
    "work.listed_actions",
    "The days for which any source lists an action. A refetched list changes none of them, and so no past year.",
    columns=(SECURITY_ID, _DAY, optional("dividend", "The day's largest, or null if a split or spin-off is listed.")),
    key=("security_id", "date"),
    dated_by="date",
)

ADJUSTED_JUMPS = Table(
    "work.adjusted_jumps",
    "The jumps in files that claim to be adjusted for splits.",
    columns=(SECURITY_ID, _DAY, RAW_SHA256, Column("growth", pl.Float64, "One plus the file's own return.")),
    key=("security_id", "date", "raw_sha256"),
    dated_by="date",
)

LARGE_DIVIDEND_YIELD = 0.1
_JUMP_LOG_SIZE = 0.14
_LONGEST_PAUSE = pl.duration(days=30)
_STEP = ["security_id", "date"]
_ORIGIN = ("symbol", "symbol_date", "source", "captured_at", "raw_sha256")


def _is_in_reach(year: int) -> pl.Expr:
    return (col.close > 0) & (col.date >= (date(year - 1, 12, 1) if year > FIRST_YEAR else date.min))


@builds(LISTED_ACTIONS, uses=[Use(ACTIONS, columns=("symbol", "symbol_date", "ex_date", "kind", "value")), *PLACING])
def listed_actions(inputs: Inputs) -> pl.DataFrame:
    actions = with_security_id(inputs[ACTIONS].collect(), inputs, "ex_date")
    days = actions.group_by("security_id", date=calendar.trading_day_on_or_after(col.ex_date))
    return days.agg(dividend=pl.when((col.kind == "dividend").all()).then(col.value.max())).drop_nulls(_STEP)


@builds(
    PRICE_STEPS,
    ADJUSTED_JUMPS,
    uses=[
        Use(BARS, back=1, where=_is_in_reach, columns=(*_ORIGIN, "date", "close", "basis", "ret", "ret_since")),
        LISTED_ACTIONS,
        *PLACING,
    ],
    yearly=True,
)
def price_steps(inputs: Inputs) -> dict[Table | System, Result]:
    bars = inputs[BARS].filter(calendar.is_trading_day(col.date), col.captured_at >= calendar.close_of(col.date))
    placed = with_security_id(bars.collect(), inputs, "date").drop_nulls("security_id").lazy()
    own = placed.filter(col.ret > -1, col.date.dt.year() >= inputs.year).with_columns(growth=col.ret + 1)
    jumps = own.filter(col.basis == "split", log_size(col.growth) > _JUMP_LOG_SIZE)
    steps = _telling(_steps(placed).filter(col.date.dt.year() >= inputs.year).collect().lazy(), inputs[LISTED_ACTIONS])
    return {
        PRICE_STEPS: _with_own_returns(steps.collect().lazy(), own),
        ADJUSTED_JUMPS: jumps.sort("growth").unique(ADJUSTED_JUMPS.key, keep="first"),
    }


def _steps(bars: pl.LazyFrame) -> pl.LazyFrame:
    """Each source's newest traded close of each day, beside the one before."""
    series = ["security_id", "source"]
    return (
        bars.filter((col.basis == "raw").fill_null(True))
        .select(*series, "date", "close", "captured_at")
        .sort(*series, "date", "captured_at", "close")
        .filter(~continues([*series, "date"]).shift(-1, fill_value=False))
        .with_columns(since=pl.when(continues(series)).then(col.date.shift()), last_close=col.close.shift())
        .filter(col.date - col.since <= _LONGEST_PAUSE)
        .with_columns(move=col.close / col.last_close)
    )


def _telling(steps: pl.LazyFrame, listed: pl.LazyFrame) -> pl.LazyFrame:
    is_telling = (col.dividend > LARGE_DIVIDEND_YIELD * col.last_close).fill_null(True)
    days = [steps.filter(log_size(col.move) > _JUMP_LOG_SIZE), steps.join(listed, on=_STEP).filter(is_telling)]
    return steps.join(pl.concat(found.select(_STEP) for found in days), on=_STEP, how="semi")


def _with_own_returns(steps: pl.LazyFrame, own: pl.LazyFrame) -> pl.LazyFrame:
    newest = (
        own.join(steps, on=_STEP, how="semi")
        .with_columns(since=col.ret_since.fill_null(calendar.trading_days_before(col.date)))
        .sort("captured_at", "raw_sha256", "growth")
        .unique([*_STEP, "since"], keep="last")
        .select(*_STEP, "since", own_growth="growth", own_source="source", own_sha256="raw_sha256")
    )
    return steps.join(newest, on=[*_STEP, "since"], how="left")
