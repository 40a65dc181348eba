"""Vendors' statements in the shape of `fundamentals`, for the months that the SEC's facts do not reach."""

from dataclasses import replace
from pathlib import Path

import polars as pl
from polars import col

from pitdb.clock.availability import available
from pitdb.contract.columns import AVAILABILITY, SECURITY_ID, SUPERSEDED_AT, Column, optional
from pitdb.contract.ordering import continues
from pitdb.contract.step import Inputs, OwnData, Step, Use, builds
from pitdb.contract.table import Table
from pitdb.research.panel.inputs import BALANCES, FLOWS
from pitdb.research.panel.months import STOCK_MONTH
from pitdb.research.panel.statements import with_statements
from pitdb.settings import Settings
from pitdb.tables.vendor_statements import VENDOR_STATEMENTS

VENDOR_FIGURES = Table(
    "work.vendor_figures",
    "The first version of each figure of the vendors in `statement_vendors`, with trailing years.",
    columns=(
        SECURITY_ID,
        Column("rank", pl.Int64, "The vendor's place in the setting, with its restated figures after its others."),
        Column("item", pl.String, "As in `fundamentals`."),
        Column("period", pl.String, "Q, TTM or instant."),
        Column("period_end", pl.Date, "As the vendor gives it."),
        Column("value", pl.Float64, "In whole units."),
        Column("unit", pl.String, "The currency, or `unknown`."),
        Column("source", pl.String, "The vendor."),
        optional("is_restated", "As in `vendor_statements`.", pl.Boolean),
        *AVAILABILITY,
        SUPERSEDED_AT,
    ),
    key=("security_id", "rank", "item", "period", "period_end"),
    dated_by="period_end",
    measures="period_end",
    for_readers=True,
)

_SERIES = VENDOR_FIGURES.key[:-1]
_MOST_RANKS = 100
_DAYS_IN_THREE_QUARTERS = (255, 295)


def _step(vendors: tuple[str, ...]) -> Step:
    is_wanted = (
        col.source.is_in(pl.Series(vendors, dtype=pl.String).implode())
        & col.security_id.is_not_null()
        & (col.layout != "as_reported")
        & (col.period != "YTD")
        & pl.when(statement="balance").then(col.item.is_in(BALANCES)).otherwise(col.item.is_in(FLOWS))
    )

    @builds(VENDOR_FIGURES, uses=[Use(VENDOR_STATEMENTS, where=lambda _: is_wanted)], by="security_id")
    def vendor_figures(inputs: Inputs) -> pl.LazyFrame:
        place = col.source.replace_strict({name: at for at, name in enumerate(vendors)}, return_dtype=pl.Int64)
        given = _first_versions(
            inputs[VENDOR_STATEMENTS].with_columns(
                rank=2 * place + (col.layout == "restated"),
                period=pl.when(statement="balance").then(pl.lit("instant")).otherwise(col.period.replace("FY", "TTM")),
                unit=col.currency.fill_null("unknown"),
                superseded_at=pl.lit(None, VENDOR_FIGURES.schema["superseded_at"]),
            )
        )
        return _first_versions(pl.concat([given, _trailing_years(given)]))

    return replace(vendor_figures, version=" ".join(vendors))


def _first_versions(rows: pl.LazyFrame) -> pl.LazyFrame:
    ordered = rows.sort(*VENDOR_FIGURES.key, "available_at", col.available_rule == "latest_input", "statement", "value")
    return ordered.filter(~continues(VENDOR_FIGURES.key))


def _trailing_years(figures: pl.LazyFrame) -> pl.LazyFrame:
    def quarters(name: str) -> list[pl.Expr]:
        return [col(name).shift(back) for back in range(4)]

    is_a_year = pl.all_horizontal(
        *(col(name) == col(name).shift(3) for name in (*_SERIES, "unit")),
        col.period_end.diff(3).dt.total_days().is_between(*_DAYS_IN_THREE_QUARTERS),
    )
    return (
        figures.filter(period="Q")
        .with_columns(
            *available(pl.max_horizontal(quarters("available_at")), "latest_input"),
            value=pl.when(is_a_year).then(pl.sum_horizontal(quarters("value"))),
            period=pl.lit("TTM"),
        )
        .drop_nulls("value")
    )


def _configured(settings: Settings, home: Path, own: OwnData) -> Step:
    return _step(tuple(dict.fromkeys(settings.statement_vendors)))


vendor_figures: Step = replace(_step(()), configure=_configured)


def with_best_statements(stocks: pl.DataFrame, fundamentals: pl.LazyFrame, figures: pl.LazyFrame) -> pl.LazyFrame:
    """Each row with the SEC's statements, or else with those of the best vendor that has fresh ones. Never a mix."""
    has_them = col.currency.is_not_null()
    rows = with_statements(stocks, fundamentals).with_columns(
        statement_source=pl.when(has_them).then(pl.lit("sec")), statements_are_restated=pl.when(has_them).then(False)
    )
    # Each series of a vendor passes for a filer of its own.
    as_filed = figures.with_columns(cik=col.security_id * _MOST_RANKS + col("rank"))
    series = (
        as_filed.select("security_id", "cik", statement_source="source", statements_are_restated="is_restated")
        .unique()
        .collect()
    )
    if series.is_empty():
        return rows
    rows = rows.collect().lazy()
    lacking = rows.filter(~has_them).select(stocks.columns).rename({"cik": "issuer"}).collect()
    filled = with_statements(lacking.join(series, on="security_id"), as_filed).filter(has_them)
    best = filled.sort("cik").unique(STOCK_MONTH, keep="first").with_columns(cik="issuer").collect().lazy()
    return pl.concat([rows.join(best, on=STOCK_MONTH, how="anti"), best.select(rows.collect_schema().names())])
