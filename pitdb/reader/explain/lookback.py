"""How far back a factor looks in each of its inputs. It is measured, so it cannot drift from the formula."""

from datetime import date

import polars as pl

from pitdb.research.panel.factor import YEARS_OF_HISTORY, Factor
from pitdb.research.panel.inputs import MONTHLY_RETURNS, QUARTERS, STOCK_MONTHS
from pitdb.research.panel.months import last_session, months_after

_MONTHS = 12 * YEARS_OF_HISTORY + 1
_SCHEMA = {**STOCK_MONTHS.schema, **MONTHLY_RETURNS.schema}


def lookback_of(factor: Factor, balance_sheet_age: int) -> dict[str, range]:
    """For each input, the months back at which blanking it changes the factor of an invented stock."""
    inputs = [name for name in dict.fromkeys(factor.expression.meta.root_names()) if name not in STOCK_MONTHS.key]
    stocks = _invented_stocks(inputs).with_columns(balance_sheet_age=balance_sheet_age)
    lookback = {}
    for name in inputs:
        blanked = stocks.with_columns(pl.when(pl.col("back") != pl.col("security_id")).then(name))
        values = blanked.with_columns(factor.column).filter(back=0)[factor.name]
        unchanged = values.round_sig_figs(10).eq_missing(values.round_sig_figs(10)[0])
        matter = (~unchanged).arg_true() - 1
        lookback[name] = range(matter[0], matter[-1] + 1) if len(matter) else range(1)
    return lookback


def _invented_stocks(inputs: list[str]) -> pl.DataFrame:
    """Identical stocks. Stock n is to lose its value of n months back, and stock -1 nothing."""
    months = pl.DataFrame({"back": range(_MONTHS - 1, -1, -1)}).with_columns(
        month_end=pl.lit(date(2020, 12, 1)).dt.offset_by(pl.format("-{}mo", "back")).dt.month_end()
    )
    months = months.with_columns(_invented(name, seed).alias(name) for seed, name in enumerate(inputs))
    return pl.DataFrame({"security_id": range(-1, _MONTHS)}).join(months, how="cross", maintain_order="left_right")


def _invented(name: str, seed: int) -> pl.Expr:
    def varied(turn: int) -> pl.Expr:
        return 0.9 + (pl.col("back") * (seed + 2) + turn * turn).sin() / 20

    dtype = _SCHEMA.get(name, pl.Float64())
    if dtype == pl.Date:  # It trades on each month's last day.
        return last_session(months_after(pl.col("month_end"), -1 if name == "since" else 0))
    if dtype == pl.Boolean or dtype == pl.String:
        return pl.lit(name == "is_trading" if dtype == pl.Boolean else "USD")
    if isinstance(dtype, pl.List):
        return pl.concat_list(varied(turn) for turn in range(QUARTERS))
    return varied(0) if dtype.is_float() else pl.lit(21).cast(dtype)
