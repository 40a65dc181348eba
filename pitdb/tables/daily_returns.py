from datetime import date

import polars as pl
from polars import col

from pitdb.clock import calendar
from pitdb.contract.columns import AVAILABILITY, SECURITY_ID, Column, optional
from pitdb.contract.ordering import continues
from pitdb.contract.statuses import first_that_holds
from pitdb.contract.step import Inputs, Result, System, Use, builds
from pitdb.contract.table import Rule, Table
from pitdb.contract.years import FIRST_YEAR
from pitdb.datasets.prices import shows_no_jump
from pitdb.tables.action_coverage import ACTION_COVERAGE, with_coverage
from pitdb.tables.corporate_actions import CORPORATE_ACTIONS
from pitdb.tables.large_moves import LARGE_MOVE, LARGE_MOVES, WITHHELD, WITNESSES, large_moves
from pitdb.tables.prices import ADJUSTED_PRICES, FILE_RETURNS, PRICES, SWING, TRADING_DAY, TURNOVER, newest_adjusted
from pitdb.tables.shared.price_ranks import CORRECTIONS

USABLE = ("total", "price_only")
_NO_RETURN = ("first_day", "gap", "coarse_closes", "mixed_bases", "suspected_double_adjustment", *WITHHELD)
IS_WITHHELD = col.ret_status.is_in([status for status in _NO_RETURN if status not in ("first_day", "gap")])
_HALT_SESSIONS = 5
# Over a longer gap, drift could hide a split that no list would show.
_LONGEST_UNCOVERED_GAP_SESSIONS = 30

DAILY_RETURNS = Table(
    "public.daily_returns",
    "One row for each bar: the return from the close of the trading day before, or why there is none.",
    columns=(
        SECURITY_ID,
        TRADING_DAY,
        Column("ret", pl.Float64, "The return, as a fraction.", nullable=True),
        Column(
            "ret_status",
            pl.String,
            f"`total`, or `price_only` where dividends are not known. With no return: `{'`, `'.join(_NO_RETURN)}`.",
        ),
        optional("gap_ret", "After a `gap`: the return since the last bar, if the two are on one basis."),
        Column(
            "is_unconfirmed", pl.Boolean, "A large move that is kept with no list or adjusted file to vouch for it."
        ),
        *AVAILABILITY,
    ),
    key=PRICES.key,
    dated_by="date",
    measures="date",
    rules=(
        Rule("no_loss_beyond_everything", "Every return is above -100%.", pl.col("ret") > -1),
        Rule(
            "null_return_has_a_reason",
            "A return is null exactly where its status says why.",
            pl.col("ret").is_not_null() == pl.col("ret_status").is_in(USABLE),
        ),
    ),
)


@builds(
    DAILY_RETURNS,
    LARGE_MOVES,
    uses=[
        Use(PRICES, back=1, columns=(*PRICES.key, "high", "low", "close", "volume", "available_at", "available_rule")),
        Use(FILE_RETURNS, back=1),
        Use(ADJUSTED_PRICES, back=1, where=lambda _: col.basis == "split", premise=True),
        Use(CORPORATE_ACTIONS, back=1),
        Use(ACTION_COVERAGE, during=("start_date", "end_date")),
        *WITNESSES,
    ],
    yearly=True,
)
def daily_returns(inputs: Inputs) -> dict[Table | System, Result]:
    days = _with_growth(_days(inputs)).collect()
    moves = large_moves(days, inputs)
    rows = (
        days.lazy()
        .join(
            moves.lazy().select(*PRICES.key, "verdict", "is_unconfirmed"),
            on=PRICES.key,
            how="left",
            maintain_order="left",
        )
        .with_columns(col.is_unconfirmed.fill_null(False), fault=_fault())
        .with_columns(ret_status=_status(), step=pl.when(col.fault.is_null()).then(col.growth - 1))
        .with_columns(ret=pl.when("follows").then("step"), gap_ret=pl.when(~col.follows).then("step"))
    )
    return {DAILY_RETURNS: rows, LARGE_MOVES: moves}


def _days(inputs: Inputs) -> pl.LazyFrame:
    """Each bar beside the one before it, the actions and coverage between them, and a file's own return."""
    bars, is_first = inputs[PRICES].sort(PRICES.key), ~continues(["security_id"])
    if inputs.year > FIRST_YEAR:
        # The verdicts look back a month. Of the rest, only the latest bar matters: a gap starts from it.
        is_recent = col.date >= date(inputs.year - 1, 12, 1)
        bars = bars.filter(is_recent | is_recent.shift(-1) | is_first.shift(-1, fill_value=True))
    bars = bars.collect().lazy()
    own = inputs[FILE_RETURNS].select(*PRICES.key, "ret", "ret_since", "ret_basis", "swing", "turnover")
    adjusted = newest_adjusted(inputs[ADJUSTED_PRICES]).select(*PRICES.key, "raw_sha256", level="close")
    for beside in (own, adjusted, _actions_by_bar(inputs[CORPORATE_ACTIONS], bars)):
        bars = bars.join(beside, on=PRICES.key, how="left", maintain_order="left")

    def before(value: pl.Expr) -> pl.Expr:
        return pl.when(~is_first).then(value.shift())

    session = calendar.session_number(col.date)
    days = bars.with_columns(
        since=before(col.date),
        sessions=session - before(session),
        last_close=before(col.close),
        last_level=before(col.level),
        # A series that was wrongly taken for traded has no returns of its own.
        by_levels=pl.when(col.raw_sha256 == before(col.raw_sha256)).then(col.level / col.level.shift()),
        swing=pl.coalesce(SWING, "swing"),
        turnover=pl.coalesce(TURNOVER, "turnover"),
    ).with_columns(follows=(col.sessions == 1).fill_null(False))
    starts_there = (col.ret_since == col.since).fill_null(col.follows)
    days = days.with_columns(own_growth=pl.coalesce(pl.when(starts_there).then(col.ret + 1), "by_levels")).with_columns(
        pl.when(starts_there | col.ret.is_null()).then("ret_basis")
    )
    for kind in ("split", "dividend"):
        days = with_coverage(days, inputs[ACTION_COVERAGE], kind, "date")
    return days


def on_next_bar(actions: pl.LazyFrame, bars: pl.LazyFrame) -> pl.LazyFrame:
    """The actions in order, each with the `date` of the first bar that is without it. The bars must be in order."""
    return actions.sort("ex_date", col.kind == "dividend", "kind").join_asof(
        bars.select(PRICES.key),
        left_on="ex_date",
        right_on="date",
        by="security_id",
        strategy="forward",
        check_sortedness=False,
    )


def _actions_by_bar(actions: pl.LazyFrame, bars: pl.LazyFrame) -> pl.LazyFrame:
    """The actions since the bar before. Each dividend is for a share as traded on the bar's day."""
    is_cash, value = col.kind == "dividend", col.value
    later_splits = pl.when(is_cash).then(1.0).otherwise(value).cum_prod(reverse=True)
    return (
        on_next_bar(actions, bars)
        .group_by(PRICES.key)
        .agg(
            split=pl.when((~is_cash).any()).then(value.filter(~is_cash).product()),
            dividend=pl.when(is_cash.any()).then((value / later_splits).filter(is_cash).sum()),
            is_spin_off=(col.kind == "spin_off").any(),
            is_corrected=(col.source == CORRECTIONS).any(),
        )
    )


def _with_growth(days: pl.LazyFrame) -> pl.LazyFrame:
    """One plus the return: from the traded closes and the actions, unless a file's own return knows more."""
    close, last_close, own, split = col.close, col.last_close, col.own_growth, col.split

    def is_covered(kind: str) -> pl.Expr:
        covered_since = col(f"{kind}_covered_since")
        return (covered_since <= pl.when("follows").then("date").otherwise("since")).fill_null(False)

    # One source books a spin-off as a price factor and another as cash. It counts once.
    is_booked_twice = col.is_spin_off & (col.dividend / close / (split - 1)).is_between(0.8, 1.25)
    dividend = pl.when(is_booked_twice).then(0.0).otherwise(col.dividend.fill_null(0.0))
    days = days.with_columns(
        traded=(close + dividend) * split.fill_null(1.0) / last_close,
        payout=pl.when(dividend > 0).then(dividend * split.fill_null(1.0) / last_close).otherwise(0.0),
        knows_splits=is_covered("split") | (split.is_not_null() & (col.sessions <= _HALT_SESSIONS)),
        knows_dividends=is_covered("dividend") | col.dividend.is_not_null(),
        own_is_total=col.ret_basis.is_in(["total", "stated"]).fill_null(False),
        own_is_stated=(col.ret_basis == "stated").fill_null(False),
    )
    own_knows_more = pl.any_horizontal(
        col.own_is_stated,
        ~col.knows_splits,
        col.own_is_total & ~col.knows_dividends,
        (_is_large(col.traded) & ~_is_large(own)).fill_null(False),
    )
    # An adjusted file that jumps at a known split did not apply it, or applied it twice.
    misses_the_split = (split.is_not_null() & _is_large(own) & ~_is_large(col.traded)).fill_null(False)
    prefers_own = col.traded.is_null() | (own_knows_more & ~misses_the_split & ~col.is_corrected.fill_null(False))
    own_growth = pl.when("own_is_total").then(own).otherwise(own + col.payout.fill_null(0.0))
    is_bridged = pl.any_horizontal(
        col.sessions <= _HALT_SESSIONS,
        col.knows_splits,
        (col.sessions <= _LONGEST_UNCOVERED_GAP_SESSIONS) & ~_is_large(col.traded),
    )
    return days.with_columns(uses_own=own.is_not_null() & prefers_own).with_columns(
        growth=pl.when("uses_own").then(own_growth).when(is_bridged).then("traded")
    )


def _is_large(growth: pl.Expr) -> pl.Expr:
    return (growth - 1).abs() > LARGE_MOVE


def _fault() -> pl.Expr:
    """Why the step from the bar before gives no return, or null."""
    last_level = pl.coalesce("last_close", "last_level")
    faults = {
        "first_day": col.since.is_null(),
        "suspected_double_adjustment": ~col.uses_own & shows_no_jump(col.close / last_level, col.split),
        "coarse_closes": col.growth.is_null() & (col.ret_basis == "rounded"),
        "mixed_bases": col.growth.is_null(),
    }
    return pl.coalesce(first_that_holds(faults), pl.when(col.verdict.is_in(WITHHELD)).then("verdict"))


def _status() -> pl.Expr:
    has_dividends = (col.uses_own & col.own_is_total) | (col.knows_dividends & col.payout.is_not_null())
    is_gap = (col.sessions > _HALT_SESSIONS) | ((col.sessions > 1) & ~col.fault.is_in(WITHHELD).fill_null(False))
    kind = first_that_holds({"total": has_dividends}, otherwise="price_only")
    return pl.when(is_gap).then(pl.lit("gap")).otherwise(pl.coalesce("fault", kind))
