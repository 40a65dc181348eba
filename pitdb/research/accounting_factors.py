"""The factors that need no price, for every company that files."""

import polars as pl
from polars import col

from pitdb.clock.availability import at_latest_input
from pitdb.clock.instants import day_of
from pitdb.contract.columns import AVAILABILITY, CIK, SUPERSEDED_AT, Column, feature
from pitdb.contract.load import supersede
from pitdb.contract.ordering import without_repeats
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.research.panel.factors.statements import WITHOUT_PRICES
from pitdb.research.panel.statements import IS_FIGURE, with_statements
from pitdb.tables.fundamentals import FUNDAMENTALS

ACCOUNTING_FACTORS = Table(
    "research.accounting_factors",
    "The panel's factors that need no price, for every filer, listed or not, with a version for each filing that "
    "changes one. A dead company's last row stays current, so mind `period_end`.",
    columns=(
        CIK,
        Column("period_end", pl.Date, "That of the balance sheet in use, or else of the twelve months."),
        *(feature(factor.name, factor.definition) for factor in WITHOUT_PRICES),
        *AVAILABILITY,
        SUPERSEDED_AT,
    ),
    key=("cik", "available_at"),
    dated_by="period_end",
    measures="period_end",
)

_READ = ("cik", "item", "period", "period_end", "value", "unit", "available_at", "superseded_at")


@builds(ACCOUNTING_FACTORS, uses=[Use(FUNDAMENTALS, where=lambda _: IS_FIGURE, columns=_READ)], by="cik")
def accounting_factors(inputs: Inputs) -> pl.DataFrame:
    figures = inputs[FUNDAMENTALS]
    changes = pl.concat(figures.select("cik", cutoff_at=name) for name in ("available_at", "superseded_at"))
    moments = changes.drop_nulls().unique().with_columns(month_end=day_of(col.cutoff_at)).collect()
    rows = (
        with_statements(moments, figures)
        .filter(col.currency.is_not_null())
        .select(
            "cik",
            *(factor.column for factor in WITHOUT_PRICES),
            *at_latest_input("cutoff_at"),
            period_end=pl.coalesce("statement_date", "TTM_end"),
        )
    )
    values = ["period_end", *(factor.name for factor in WITHOUT_PRICES)]
    return supersede(without_repeats(rows.collect(), ["cik"], values), ["cik"])
