"""Looks back over each stock's months for the factors, and ahead for the label."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import polars as pl

from pitdb.contract.columns import AVAILABILITY, SECURITY_ID, feature
from pitdb.contract.step import Inputs, Step, Use, builds
from pitdb.contract.table import Rule, Table
from pitdb.research.panel import inputs as held
from pitdb.research.panel.factor import YEARS_OF_HISTORY, Factor
from pitdb.research.panel.factors import FACTORS
from pitdb.research.panel.inputs import ANNOUNCEMENT_RETURNS, MONTHLY_RETURNS, STOCK_MONTHS
from pitdb.research.panel.labels import LABEL_IS_HINDSIGHT, LABELS, labels
from pitdb.research.panel.months import STOCK_MONTH, months_after
from pitdb.research.panel.user_factors import evaluated, load_factors, version_of
from pitdb.settings import Settings
from pitdb.tables.delistings import DELISTINGS

_ANNOUNCEMENT_MONTHS = 6


def _table(factors: Sequence[Factor]) -> Table:
    _, window_end, announcement_at = held.ANNOUNCEMENT
    return Table(
        "research.factor_panel",
        "One row for each primary common stock and finished month, dead stocks included: what could be known at "
        "the month's last close, and next month's return.",
        columns=(
            *(SECURITY_ID, held.MONTH_END, held.CUTOFF_AT),
            *(feature(each.name, each.definition) for each in factors),
            *LABELS,
            *(*held.CONTEXT, held.MARKET_STOCKS, window_end),
            *(*held.SOURCE_TIMES, announcement_at),
            *AVAILABILITY,
        ),
        key=STOCK_MONTHS.key,
        dated_by="month_end",
        rules=(
            held.PUBLIC_AT_CUTOFF,
            held.not_after_cutoff(*held.SOURCE_TIMES, announcement_at),
            Rule(
                "announcement_window_is_over",
                "The window of `announcement_return` ends within the month.",
                pl.col("announcement_date") <= pl.col("month_end"),
            ),
            LABEL_IS_HINDSIGHT,
        ),
    )


FACTOR_PANEL = _table(FACTORS)


def _step(table: Table, own_factors: Sequence[Factor] = ()) -> Step:
    @builds(
        table,
        uses=[
            Use(STOCK_MONTHS, back=YEARS_OF_HISTORY),
            Use(MONTHLY_RETURNS, back=YEARS_OF_HISTORY, ahead=1),
            Use(ANNOUNCEMENT_RETURNS, back=YEARS_OF_HISTORY),
            Use(DELISTINGS, back=1, ahead=1, during=("date", "date")),
        ],
        yearly=True,
    )
    def factor_panel(inputs: Inputs) -> pl.LazyFrame:
        rows = history(inputs).with_columns(each.column for each in FACTORS)
        if own_factors:
            rows = evaluated(own_factors, rows.collect()).lazy()
        this_year = rows.filter(pl.col("month_end").dt.year() == inputs.year, pl.col("cutoff_at").is_not_null())
        from_now_on = inputs[MONTHLY_RETURNS].filter(pl.col("month_end").dt.year() >= inputs.year)
        return this_year.join(labels(from_now_on, inputs[DELISTINGS]), on=STOCK_MONTH, how="left")

    return factor_panel


def history(inputs: Inputs) -> pl.LazyFrame:
    """What factors see: this year's stocks, each with a row for every month. It holds no label."""
    months = pl.date_range(date(inputs.year - YEARS_OF_HISTORY, 1, 1), date(inputs.year, 12, 1), "1mo", eager=True)
    stocks = inputs[STOCK_MONTHS].select("security_id").unique()
    return (
        stocks.join(months.dt.month_end().to_frame("month_end").lazy(), how="cross")
        .join(_with_announcements(inputs[STOCK_MONTHS], inputs[ANNOUNCEMENT_RETURNS]), on=STOCK_MONTH, how="left")
        .join(inputs[MONTHLY_RETURNS].drop("cutoff_at", "available_at", "available_rule"), on=STOCK_MONTH, how="left")
        .sort(STOCK_MONTH)
    )


def _with_announcements(stocks: pl.LazyFrame, announcements: pl.LazyFrame) -> pl.LazyFrame:
    window_end = pl.col("announcement_date")
    newest = (
        announcements.select("security_id", window_end, "announcement_return", announcement_at="available_at")
        .sort("announcement_at", window_end)
        .filter(window_end == window_end.cum_max().over("security_id"))
    )
    is_fresh = months_after(window_end, _ANNOUNCEMENT_MONTHS) > pl.col("month_end")
    return (
        stocks.sort("cutoff_at")
        .join_asof(newest, left_on="cutoff_at", right_on="announcement_at", by="security_id", check_sortedness=False)
        .with_columns(pl.when(is_fresh).then(pl.col([each.name for each in held.ANNOUNCEMENT])))
    )


def _with_own_factors(settings: Settings, home: Path) -> Step:
    taken = {*FACTOR_PANEL.schema, *STOCK_MONTHS.schema, *MONTHLY_RETURNS.schema, "superseded_at"}
    if not (own := load_factors(settings.factor_modules, home, taken)):
        return factor_panel
    return replace(_step(_table([*FACTORS, *own]), own), version=version_of(own))


factor_panel: Step = replace(_step(FACTOR_PANEL), configure=_with_own_factors)
