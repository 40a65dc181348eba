"""The actions that show as steps in the ratio of a source's traded bars to their adjusted twins."""

from datetime import date

import polars as pl
from polars import col

from pitdb.clock import calendar
from pitdb.contract.columns import PROVENANCE, SECURITY_ID, Column
from pitdb.contract.ordering import continues
from pitdb.contract.step import Inputs, Result, System, Use, builds
from pitdb.contract.table import Table
from pitdb.datasets.prices import ADJUSTED_TWINS, BARS
from pitdb.datasets.split_ratios import log_size, usual_ratio
from pitdb.identity.placing import PLACING, with_security_id
from pitdb.tables.price_steps import LARGE_DIVIDEND_YIELD

IMPLIED_ACTIONS = Table(
    "work.implied_actions",
    "Splits, dividends and spin-offs, as far as adjusted bars reveal them.",
    columns=(
        SECURITY_ID,
        Column("ex_date", pl.Date, "The first day of trading without it."),
        Column("kind", pl.String, "`split`, `dividend` or `spin_off`."),
        Column("value", pl.Float64, "As in `corporate_actions`."),
        *PROVENANCE,
    ),
    key=("security_id", "ex_date", "kind"),
    dated_by="ex_date",
)
TWINNED_DAYS = Table(
    "work.twinned_days",
    "The days on which adjusted bars would have revealed an action.",
    columns=(SECURITY_ID, Column("start_date", pl.Date, "The first day."), Column("end_date", pl.Date, "The last.")),
    key=("security_id", "start_date", "end_date"),
    dated_by="end_date",
)

_PRICES = ("open", "high", "low", "close")
_SERIES = ["security_id", "symbol", "symbol_date"]
"""One download: its pages share one adjustment."""
_SAME_FACTOR_WITHIN = 0.002
_CENT = 0.01


def _near(year: int) -> pl.Expr:
    return col.date.is_between(date(year - 1, 12, 1), date(year + 1, 1, 31)) & (col.close > 0)


@builds(
    IMPLIED_ACTIONS,
    TWINNED_DAYS,
    uses=[Use(BARS, back=1, ahead=1, where=_near), *PLACING],
    yearly=True,
)
def implied_actions(inputs: Inputs) -> dict[Table | System, Result]:
    days = _with_steps(_twins(inputs))
    own = days.filter(col.date.dt.year() == inputs.year)
    spans = own.group_by("series").agg(pl.first("security_id"), start_date=pl.min("since"), end_date=pl.max("date"))
    actions = _actions(_runs(days)).sort("captured_at", "raw_sha256", "value")
    return {
        IMPLIED_ACTIONS: actions.unique(IMPLIED_ACTIONS.key, keep="first"),
        TWINNED_DAYS: spans.drop_nulls()
        .with_columns(calendar.trading_days_after(col.start_date).alias("start_date"))
        .unique(TWINNED_DAYS.key),
    }


def _twins(inputs: Inputs) -> pl.DataFrame:
    """Each adjusted bar beside the same source's traded one, whose columns end in `_traded`."""
    bars, is_final = inputs[BARS], col.captured_at >= calendar.close_of(col.date)
    adjusted = bars.filter(endpoint=ADJUSTED_TWINS, basis="total").collect()
    traded = bars.filter(col.source.is_in(adjusted["source"].unique().implode()), basis="raw").collect()
    bar = ["security_id", "source", "date"]
    adjusted, traded = (
        with_security_id(rows.filter(is_final), inputs, "date").sort("captured_at", "raw_sha256")
        for rows in (adjusted, traded)
    )
    return (
        adjusted.unique([*_SERIES, "date"], keep="first")
        .join(traded.unique(bar, keep="first").select(*bar, *_PRICES, "volume"), on=bar, suffix="_traded")
        .sort(*_SERIES, "date")
    )


def _with_steps(days: pl.DataFrame) -> pl.DataFrame:
    """Numbers each `run` of days whose factors differ by no more than rounding."""
    is_next = continues(_SERIES)
    factor, error = col.close / col.close_traded, _half_tick() / col.close
    is_step = log_size(factor / factor.shift()) > (error + error.shift()) * 1.01
    return days.with_columns(
        series=(~is_next).cum_sum(),
        run=(~is_next | is_step).cum_sum(),
        since=pl.when(is_next).then(col.date.shift()),
        last_close=col.close_traded.shift(),
        error=error,
    )


def _half_tick() -> pl.Expr:
    """The most that rounding can have moved an adjusted price, by the fewest decimals that the bar's four have."""

    def has_only(decimals: int) -> pl.Expr:
        return pl.all_horizontal((col(name).round(decimals) - col(name)).abs() < 1e-9 for name in _PRICES)

    return pl.coalesce(*(pl.when(has_only(decimals)).then(0.5 / 10**decimals) for decimals in (2, 3, 4)), 0.5e-5)


def _runs(days: pl.DataFrame) -> pl.DataFrame:
    """Each run that begins with a step, and the step's size. A whole run's mean is far finer than one day's factor."""
    adjusted, traded = (pl.sum_horizontal(f"{name}{end}" for name in _PRICES).sum() for end in ("", "_traded"))
    runs = days.group_by("run", maintain_order=True).agg(
        pl.first("security_id", "since", "last_close", "source", "raw_sha256", "captured_at", "date"),
        factor=adjusted / traded,
        shares=col.volume.sum() / col.volume_traded.sum(),
        error=col.error.mean() / pl.len().sqrt(),
    )
    steps = runs.with_columns(
        step=col.factor / col.factor.shift(),
        share_step=col.shares.shift() / col.shares,
        error=col.error + col.error.shift(),
    )
    return steps.drop_nulls("since")


def _actions(steps: pl.DataFrame) -> pl.DataFrame:
    """A split moves the volumes too. What is left of a step is cash, or a spin-off if it is large."""
    moves_volume = pl.when(
        log_size(col.share_step) > 5 * _SAME_FACTOR_WITHIN,
        log_size(col.step / col.share_step) < 0.5 * log_size(col.step),
    )
    by_volume = moves_volume.then(
        usual_ratio(col.share_step, _SAME_FACTOR_WITHIN).fill_null(col.share_step.round_sig_figs(4))
    )
    steps = steps.with_columns(
        split=pl.coalesce(by_volume, usual_ratio(col.step, _SAME_FACTOR_WITHIN + 2 * col.error), 1.0)
    )
    steps = steps.with_columns(rest=col.step / col.split, price=col.last_close / col.split, ex_date="date")
    cash = col.price * (1 - 1 / col.rest)
    dividend = (
        pl.when((cash - cash.round(2)).abs() < col.price * col.error).then(cash.round(2)).otherwise(cash.round(4))
    )
    is_large = 1 - 1 / col.rest > LARGE_DIVIDEND_YIELD
    is_paid = (col.rest > 1 + 2 * col.error) & (dividend >= _CENT / 10)
    # A fall that volumes do not explain is a reverse split all the same: nothing else raises an adjusted price.
    is_reverse = col.rest < 1 - LARGE_DIVIDEND_YIELD
    found = (
        steps.filter((col.split != 1) | is_reverse).with_columns(
            kind=pl.lit("split"), value=pl.when(is_reverse).then(col.step.round_sig_figs(4)).otherwise("split")
        ),
        steps.filter(is_paid, ~is_large).with_columns(kind=pl.lit("dividend"), value=dividend),
        steps.filter(is_large).with_columns(kind=pl.lit("spin_off"), value=col.rest.round(4)),
    )
    return pl.concat(found)
