from datetime import date

import polars as pl

from pitdb.clock import calendar
from pitdb.contract.columns import AVAILABILITY, SECURITY_ID, Column
from pitdb.contract.statuses import first_that_holds
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Rule, Table
from pitdb.contract.years import FIRST_YEAR
from pitdb.datasets.prices import shows_no_jump
from pitdb.tables.action_coverage import ACTION_COVERAGE, with_coverage
from pitdb.tables.corporate_actions import CORPORATE_ACTIONS
from pitdb.tables.prices import FILE_RETURNS, PRICES, SWING, TRADING_DAY, TURNOVER
from pitdb.tables.shared.price_guards import suspicions
from pitdb.tables.shared.price_ranks import CORRECTIONS

USABLE = ("total", "price_only")
LARGEST_UNCOVERED_MOVE = 0.25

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
            "`total`, or `price_only` where dividends are not known. With no return: `first_day`, `gap`, `break`, "
            "`mixed_bases`, `suspected_split`, `suspected_flip` or `suspected_double_adjustment`.",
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
    uses=[
        Use(PRICES, back=1, columns=(*PRICES.key, "high", "low", "close", "volume", "available_at", "available_rule")),
        Use(FILE_RETURNS, back=1),
        Use(CORPORATE_ACTIONS, back=1),
        Use(ACTION_COVERAGE, during=("start_date", "end_date")),
    ],
    yearly=True,
)
def daily_returns(inputs: Inputs) -> pl.LazyFrame:
    days = _with_growth(_days(inputs)).collect()
    return (
        days.lazy()
        .join(suspicions(days).lazy(), on=PRICES.key, how="left", maintain_order="left")
        .with_columns(ret_status=_status())
        .with_columns(ret=pl.when(pl.col("ret_status").is_in(USABLE)).then(pl.col("growth") - 1))
    )


def _days(inputs: Inputs) -> pl.LazyFrame:
    """Each bar beside the one before it, that day's actions and coverage, and a file's own return."""
    security = pl.col("security_id")
    bars = inputs[PRICES].sort(PRICES.key)
    if inputs.year > FIRST_YEAR:
        # The guards look back a month. Of the rest, only the latest bar matters: it tells a gap from a first day.
        is_recent = pl.col("date") >= date(inputs.year - 1, 12, 1)
        bars = bars.filter(is_recent | is_recent.shift(-1, fill_value=True) | (security != security.shift(-1)))
    session = calendar.session_number(pl.col("date"))
    own = inputs[FILE_RETURNS].select(*PRICES.key, "ret_basis", "swing", "turnover", own_growth=pl.col("ret") + 1)
    days = (
        bars.with_columns(
            is_first=security.ne_missing(security.shift()),
            follows=((security == security.shift()) & (session.diff() == 1)).fill_null(False),
        )
        .with_columns(last_close=pl.when("follows").then(pl.col("close").shift()))
        .join(own, on=PRICES.key, how="left", maintain_order="left")
        .join(_actions_by_day(inputs[CORPORATE_ACTIONS]), on=PRICES.key, how="left", maintain_order="left")
        .with_columns(swing=pl.coalesce(SWING, "swing"), turnover=pl.coalesce(TURNOVER, "turnover"))
    )
    for kind in ("split", "dividend"):
        days = with_coverage(days, inputs[ACTION_COVERAGE], kind, "date")
    return days


def _actions_by_day(actions: pl.LazyFrame) -> pl.LazyFrame:
    is_cash, value = pl.col("kind") == "dividend", pl.col("value")
    return actions.group_by("security_id", date=calendar.trading_day_on_or_after(pl.col("ex_date"))).agg(
        split=pl.when((~is_cash).any()).then(value.filter(~is_cash).product()),
        dividend=pl.when(is_cash.any()).then(value.filter(is_cash).sum()),
        is_spin_off=(pl.col("kind") == "spin_off").any(),
        is_corrected=(pl.col("source") == CORRECTIONS).any(),
    )


def _with_growth(days: pl.LazyFrame) -> pl.LazyFrame:
    """One plus the return: from the traded closes and the actions, unless a file's own return knows more."""
    close, last_close, own, split = pl.col("close"), pl.col("last_close"), pl.col("own_growth"), pl.col("split")
    # One source books a spin-off as a price factor and another as cash. It counts once.
    is_booked_twice = pl.col("is_spin_off") & (pl.col("dividend") / close / (split - 1)).is_between(0.8, 1.25)
    dividend = pl.when(is_booked_twice).then(0.0).otherwise(pl.col("dividend").fill_null(0.0))
    days = days.with_columns(
        traded=(close + dividend) * split.fill_null(1.0) / last_close,
        payout=pl.when(dividend > 0).then(dividend * split.fill_null(1.0) / last_close).otherwise(0.0),
        knows_splits=pl.col("split_covered_since").is_not_null() | split.is_not_null(),
        knows_dividends=pl.col("dividend_covered_since").is_not_null() | pl.col("dividend").is_not_null(),
        own_is_total=(pl.col("ret_basis") != "price").fill_null(False),
        own_is_stated=(pl.col("ret_basis") == "stated").fill_null(False),
    )
    own_knows_more = pl.any_horizontal(
        pl.col("own_is_stated"),
        ~pl.col("knows_splits"),
        pl.col("own_is_total") & ~pl.col("knows_dividends"),
        (_is_large(pl.col("traded")) & ~_is_large(own)).fill_null(False),
    )
    prefers_own = pl.col("traded").is_null() | (own_knows_more & ~pl.col("is_corrected").fill_null(False))
    own_growth = pl.when("own_is_total").then(own).otherwise(own + pl.col("payout").fill_null(0.0))
    return days.with_columns(uses_own=pl.col("follows") & own.is_not_null() & prefers_own).with_columns(
        growth=pl.when("uses_own").then(own_growth).otherwise("traded")
    )


def _is_large(growth: pl.Expr) -> pl.Expr:
    return (growth - 1).abs() > LARGEST_UNCOVERED_MOVE


def _status() -> pl.Expr:
    from_closes = ~pl.col("uses_own")
    is_vouched_for = pl.when(from_closes).then(pl.col("split").is_not_null()).otherwise("own_is_stated")
    has_dividends = (pl.col("uses_own") & pl.col("own_is_total")) | (
        pl.col("knows_dividends") & pl.col("payout").is_not_null()
    )
    was_adjusted_already = shows_no_jump(pl.col("close") / pl.col("last_close"), pl.col("split"))
    statuses = {
        "first_day": pl.col("is_first"),
        "gap": ~pl.col("follows"),
        "mixed_bases": pl.col("growth").is_null(),
        "break": from_closes & ~pl.col("knows_splits") & _is_large(pl.col("growth")),
        "suspected_double_adjustment": from_closes & was_adjusted_already,
    }
    return pl.coalesce(
        first_that_holds(statuses),
        pl.when(~is_vouched_for).then("suspicion"),
        first_that_holds({"total": has_dividends}, otherwise="price_only"),
    )
