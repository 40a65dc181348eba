"""What the price did around each report."""

from datetime import date

import polars as pl

from pitdb.clock import calendar
from pitdb.contract.step import Inputs
from pitdb.contract.years import FIRST_YEAR
from pitdb.research.panel.inputs import MARKET_RETURNS
from pitdb.research.spine.contract import DAYS_BEFORE, DRIFT_DAYS, RUN_UP_DAYS
from pitdb.research.spine.windows import running_totals, with_returns
from pitdb.tables.daily_returns import DAILY_RETURNS
from pitdb.tables.prices import PRICES

_AGAINST_THE_MARKET = {
    "ret_before": ("_before", "_base"),
    "reaction_ret": ("_base", "_reaction"),
    **{f"ret_after_{days}d": ("_reaction", f"_after_{days}") for days in DRIFT_DAYS},
}


def is_in_reach(year: int) -> pl.Expr:
    """The days from the windows of the report before a year's first, to the end of its last report's drift."""
    return pl.col("date").is_between(date(year - 1, 6, 1) if year > FIRST_YEAR else date.min, date(year + 1, 4, 30))


def with_price_moves(reports: pl.LazyFrame, inputs: Inputs) -> pl.LazyFrame:
    """Adds the outcomes, and the one feature that comes from the same days, `run_up_ret`."""
    daily = (
        inputs[DAILY_RETURNS]
        .select("security_id", "date", "ret")
        .join(reports, on="security_id", how="semi", maintain_order="left")
        .sort(PRICES.key)
        .collect()
        .lazy()
    )
    own = running_totals(daily, "ret", by="security_id").collect().lazy()
    market = running_totals(inputs[MARKET_RETURNS].sort("date"), "market").collect().lazy()

    last_close = calendar.trading_days_before(pl.col("report_date"), 2)
    base, reaction = (calendar.session_number(pl.col(name)) for name in ("base_date", "reaction_date"))
    rows = reports.with_columns(
        _run_up_start=calendar.session_number(last_close) - RUN_UP_DAYS,
        _run_up_end=calendar.session_number(last_close),
        _before=base - DAYS_BEFORE,
        _base=base,
        _reaction=reaction,
        **{f"_after_{days}": reaction + days for days in DRIFT_DAYS},
    )
    rows = with_returns(rows, own, run_up_ret=("_run_up_start", "_run_up_end"), **_AGAINST_THE_MARKET)
    rows = with_returns(rows, market, **{f"market_{name}": ends for name, ends in _AGAINST_THE_MARKET.items()})
    return _with_gap(rows, inputs[PRICES]).with_columns(
        excess_ret_before=_excess("ret_before"),
        reaction_excess_ret=_excess("reaction_ret"),
        reaction_at=_known_after(pl.col("reaction_date")),
        run_up_at=pl.when(pl.col("run_up_ret").is_not_null()).then(calendar.close_of(last_close)),
        **{f"drift_{days}d": _excess(f"ret_after_{days}d") for days in DRIFT_DAYS},
        **{
            f"drift_{days}d_at": _known_after(calendar.trading_days_after(pl.col("reaction_date"), days))
            for days in DRIFT_DAYS
        },
    )


def _with_gap(rows: pl.LazyFrame, prices: pl.LazyFrame) -> pl.LazyFrame:
    """The reaction less that day's move from open to close, which leaves splits and dividends accounted for."""
    bars = prices.select("security_id", reaction_date="date", _open_to_close=pl.col("close") / pl.col("open"))
    overnight = pl.col("timing").is_in(["before_open", "after_close"]) & pl.col("_open_to_close").is_finite()
    return rows.join(bars, on=["security_id", "reaction_date"], how="left").with_columns(
        gap_ret=pl.when(overnight).then((1 + pl.col("reaction_ret")) / pl.col("_open_to_close") - 1)
    )


def _excess(name: str) -> pl.Expr:
    return pl.col(name) - pl.col(f"market_{name}")


def _known_after(day: pl.Expr) -> pl.Expr:
    return pl.max_horizontal("available_at", calendar.close_of(day))
