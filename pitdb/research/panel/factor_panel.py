"""Looks back over each stock's months for the factors, and ahead for the label."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import polars as pl

from pitdb.contract.columns import AVAILABILITY, SECURITY_ID, Column, feature
from pitdb.contract.ordering import join_latest
from pitdb.contract.step import Inputs, OwnData, Step, Use, builds
from pitdb.contract.table import Rule, Table
from pitdb.identity.contracts import SYMBOL_HISTORY
from pitdb.identity.symbols_of_the_day import SYMBOL, SYMBOLS, with_symbol
from pitdb.research.panel import inputs as held
from pitdb.research.panel.factor import YEARS_OF_HISTORY, Factor
from pitdb.research.panel.factors import FACTORS, LOOKING_BACK, OF_ONE_ROW
from pitdb.research.panel.inputs import ANNOUNCEMENT_RETURNS, MONTHLY_RETURNS, STOCK_MONTHS
from pitdb.research.panel.labels import LABEL_IS_HINDSIGHT, LABELS, labels, last_day_labelling
from pitdb.research.panel.months import STOCK_MONTH, last_session, months_after
from pitdb.research.panel.own_inputs import OwnInputs
from pitdb.research.panel.user_factors import believable, evaluated, load_factors, version_of
from pitdb.settings import Settings
from pitdb.tables.delistings import DELISTINGS
from pitdb.tables.index_members import INDEX_MEMBERS

_ANNOUNCEMENT_MONTHS = 6
# A user's factor may look five years back at a built-in one that itself does.
_YEARS_READ = 2 * YEARS_OF_HISTORY


def _table(own_factors: Sequence[Factor] = ()) -> Table:
    _, window_end, announcement_at = held.ANNOUNCEMENT
    return Table(
        "research.factor_panel",
        "One row for each primary common stock and finished month, dead stocks included: what could be known at "
        "the month's last close, and next month's return.",
        columns=(
            *(SECURITY_ID, held.MONTH_END, held.CUTOFF_AT),
            *(feature(factor.name, factor.definition) for factor in (*FACTORS, *own_factors)),
            *LABELS,
            *(*held.CONTEXT, held.MARKET_STOCKS, window_end),
            *(*held.SOURCE_TIMES, announcement_at),
            *AVAILABILITY,
            *(SYMBOL, Column("date", pl.Date, "The month's last trading day."), *held.STATEMENT_SOURCE),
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
            *(believable(factor) for factor in own_factors if not factor.allow_high_ic),
        ),
    )


FACTOR_PANEL = _table()


def _labelling(day: str) -> Callable[[int], pl.Expr]:
    return lambda year: pl.col(day) <= last_day_labelling(year)


def _step(table: Table, own_factors: Sequence[Factor], offered: OwnInputs) -> Step:
    own_inputs = offered.among({name for factor in own_factors for name in factor.expression.meta.root_names()})

    @builds(
        table,
        uses=[
            Use(STOCK_MONTHS, back=_YEARS_READ),
            Use(MONTHLY_RETURNS, back=_YEARS_READ, ahead=1, where=_labelling("month_end")),
            Use(ANNOUNCEMENT_RETURNS, back=_YEARS_READ, known_by_then=True),
            Use(DELISTINGS, back=1, ahead=1, during=("date", "date"), where=_labelling("date")),
            SYMBOLS,
            *own_inputs.uses(),
        ],
        yearly=True,
        horizon=lambda: pl.max("cutoff_at"),
    )
    def factor_panel(inputs: Inputs) -> pl.LazyFrame:
        year = pl.col("month_end").dt.year()
        rows = _with_factors(inputs, since=inputs.year - (YEARS_OF_HISTORY if own_factors else 0))
        if own_factors:
            rows = own_inputs.added_to(rows.collect().lazy(), inputs).sort(STOCK_MONTH)
            rows = evaluated(own_factors, rows.collect(), offered.names).lazy()
        outcomes = labels(inputs[MONTHLY_RETURNS].filter(year >= inputs.year), inputs[DELISTINGS])
        this_year = rows.filter(year == inputs.year, pl.col("cutoff_at").is_not_null())
        days = with_symbol(
            inputs[STOCK_MONTHS]
            .filter(year == inputs.year)
            .select(*STOCK_MONTH, date=last_session(pl.col("month_end"))),
            inputs[SYMBOL_HISTORY],
            "date",
        )
        return this_year.join(outcomes, on=STOCK_MONTH, how="left").join(days, on=STOCK_MONTH, how="left")

    return replace(factor_panel, version=version_of(own_factors) + " ".join(sorted(own_inputs.names)))


def _with_factors(inputs: Inputs, since: int) -> pl.LazyFrame:
    """The inputs and the built-in factors, for every stock and month from that year on. It holds no label."""
    year = pl.col("month_end").dt.year()

    def months_from(first_year: int) -> pl.LazyFrame:
        ends = pl.date_range(date(first_year, 1, 1), date(inputs.year, 12, 1), "1mo", eager=True).dt.month_end()
        stocks = inputs[STOCK_MONTHS].filter(year >= since).select("security_id").unique().sort("security_id")
        known = _with_announcements(inputs[STOCK_MONTHS].filter(year >= first_year), inputs[ANNOUNCEMENT_RETURNS])
        traded = inputs[MONTHLY_RETURNS].filter(year >= first_year).drop("cutoff_at", "available_at", "available_rule")
        return (
            stocks.join(ends.to_frame("month_end").lazy(), how="cross", maintain_order="left_right")
            .join(known, on=STOCK_MONTH, how="left", maintain_order="left")
            .join(traded, on=STOCK_MONTH, how="left", maintain_order="left")
        )

    row = pl.int_range(pl.len()) - pl.col("balance_sheet_age")
    looking_back = (
        months_from(since - YEARS_OF_HISTORY)
        .select(
            *STOCK_MONTH,
            *(factor.column for factor in LOOKING_BACK),
            period_end_market_equity=pl.col("market_equity").gather(pl.when(row >= 0).then(row)),
        )
        .filter(year >= since)
        .collect(engine="in-memory")
    )
    return (
        months_from(since)
        .drop((factor.name for factor in LOOKING_BACK), strict=False)
        .join(looking_back.lazy(), on=STOCK_MONTH)
        .with_columns(factor.column for factor in OF_ONE_ROW)
    )


def _with_announcements(stocks: pl.LazyFrame, announcements: pl.LazyFrame) -> pl.LazyFrame:
    window_end = pl.col("announcement_date")
    newest = (
        announcements.select("security_id", window_end, "announcement_return", announcement_at="available_at")
        .sort("announcement_at", window_end)
        .filter(window_end == window_end.cum_max().over("security_id"))
    )
    is_fresh = months_after(window_end, _ANNOUNCEMENT_MONTHS) > pl.col("month_end")
    joined = join_latest(stocks, newest, "cutoff_at", "announcement_at", by="security_id")
    return joined.with_columns(pl.when(is_fresh).then(pl.col([column.name for column in held.ANNOUNCEMENT])))


def _with_own_factors(settings: Settings, home: Path, data: OwnData) -> Step:
    taken = {
        *FACTOR_PANEL.schema,
        *STOCK_MONTHS.schema,
        *MONTHLY_RETURNS.schema,
        "period_end_market_equity",
        "superseded_at",
    }
    if not (own := load_factors(settings.factor_modules, home, taken)):
        return factor_panel
    offered = OwnInputs.of(data)
    return _step(_table(own), own, offered.among(offered.names - taken))


factor_panel: Step = replace(
    _step(FACTOR_PANEL, (), OwnInputs({}, {})), configure=_with_own_factors, may_use=(INDEX_MEMBERS,)
)
