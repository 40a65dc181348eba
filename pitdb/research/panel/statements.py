"""Each issuer's statements as they stood at a cutoff.

The figures of one row come from one balance sheet and one twelve-month period, in one currency. Earlier periods
are counted back from those, and are in the version that was current at the cutoff.
"""

import polars as pl

from pitdb.research.panel import inputs
from pitdb.research.panel.months import EXPIRY_MONTHS, latest, month_number, months_after, stands

YEARS_BACK = 5
"""Thirteen quarters before a period that is about to expire."""

_DAYS_IN_A_QUARTER = 365.25 / 4
# Quarters of 12 and 16 weeks stray this far; a changed fiscal year strays further, and is not compared.
_DAYS_OFF_SCHEDULE = 25
_STATE = ["cik", "statements_at"]

_WANTED = pl.DataFrame(
    [
        *(("instant", 0, item, item) for item in inputs.BALANCES),
        *(("instant", 1, item, f"{item}_1q") for item in inputs.BALANCES_A_QUARTER_AGO),
        *(("instant", 4, item, f"{item}_1y") for item in inputs.BALANCES_A_YEAR_AGO),
        *(("TTM", 0, item, item) for item in inputs.FLOWS),
        *(("TTM", 4, item, f"{item}_1y") for item in inputs.FLOWS_A_YEAR_AGO),
        *(("Q", back, item, f"{item}_{back}") for item in inputs.QUARTERLY for back in range(inputs.QUARTERS)),
    ],
    schema=["period", "quarters_back", "item", "column"],
    orient="row",
)
_LEADING_ITEMS = ("assets", "net_income", "revenue")


def with_statements(stocks: pl.DataFrame, fundamentals: pl.LazyFrame) -> pl.LazyFrame:
    facts = (
        fundamentals.join(_WANTED.lazy(), on=["period", "item"], how="semi")
        .join(stocks.lazy(), on="cik", how="semi")
        .select("cik", "period", "period_end", "item", "unit", "value", "available_at", "superseded_at")
        .collect()
        .lazy()
    )
    # Statements change four times a year, so they are put together once for each change and not for each month.
    changes = pl.concat(facts.select("cik", statements_at=name) for name in ("available_at", "superseded_at"))
    dated = (
        stocks.lazy()
        .sort("cutoff_at")
        .join_asof(
            changes.drop_nulls().unique().sort("statements_at"),
            left_on="cutoff_at",
            right_on="statements_at",
            by="cik",
            check_sortedness=False,
        )
        .collect()
        .lazy()
    )
    states = dated.select(*_STATE, cutoff_at="statements_at").drop_nulls().unique()
    return _unless_expired(dated.join(_figures(_periods(states, facts), facts), on=_STATE, how="left"))


def _periods(states: pl.LazyFrame, facts: pl.LazyFrame) -> pl.LazyFrame:
    """The periods that were known in each state, each with its distance in quarters from the latest of its kind."""
    known = (
        states.join(facts.filter(pl.col("item").is_in(_LEADING_ITEMS)), on="cik")
        .filter(stands())
        .select(*_STATE, "cutoff_at", "period", "period_end", "unit")
        .unique()
    )
    # A translation into dollars, where there is one, is a convenience that covers only some of the figures.
    currency = latest(known.with_columns(is_own=pl.col("unit") != "USD"), _STATE, "period_end", "is_own", "unit")
    days_back = (pl.col("latest_end") - pl.col("period_end")).dt.total_days()
    return (
        known.join(currency, on=[*_STATE, "unit"], how="semi")
        .with_columns(latest_end=pl.col("period_end").max().over(*_STATE, "period"))
        .with_columns(quarters_back=(days_back / _DAYS_IN_A_QUARTER).round().cast(pl.Int64))
        .filter((days_back - pl.col("quarters_back") * _DAYS_IN_A_QUARTER).abs() <= _DAYS_OFF_SCHEDULE)
        .filter(pl.col("period_end") == pl.col("period_end").max().over(*_STATE, "period", "quarters_back"))
        .collect()
        .lazy()
    )


def _figures(periods: pl.LazyFrame, facts: pl.LazyFrame) -> pl.LazyFrame:
    values = (
        periods.join(_WANTED.lazy(), on=["period", "quarters_back"])
        .join(facts, on=["cik", "period", "period_end", "item", "unit"])
        .filter(stands())
        .select(*_STATE, "column", "value")
        .collect()
        .pivot("column", on_columns=_WANTED["column"], index=_STATE, values="value", aggregate_function="max")
    )
    ends = periods.group_by(_STATE).agg(
        pl.col("unit").first().alias("currency"),
        *(
            pl.col("period_end").filter(period=period).max().alias(f"{period}_end")
            for period in ("instant", "TTM", "Q")
        ),
    )
    return ends.join(values.lazy(), on=_STATE, how="left")


def _unless_expired(rows: pl.LazyFrame) -> pl.LazyFrame:
    def is_fresh(period: str) -> pl.Expr:
        return months_after(pl.col(f"{period}_end"), EXPIRY_MONTHS) >= pl.col("month_end")

    def columns_of(period: str) -> pl.Expr:
        return pl.col(_WANTED.filter(period=period)["column"].to_list())

    def quarters_of(item: str) -> pl.Expr:
        return pl.concat_list(f"{item}_{back}" for back in range(inputs.QUARTERS)).alias(f"{item}_quarters")

    nearest_month = month_number(pl.col("statement_date") - pl.duration(days=15))
    return rows.with_columns(
        *(pl.when(is_fresh(period)).then(columns_of(period)) for period in ("instant", "TTM")),
        # A quarter is set against the balance sheet at its start, so it must be that balance sheet's quarter.
        *(
            pl.when(is_fresh("Q"), pl.col("Q_end") == pl.col("instant_end")).then(quarters_of(item))
            for item in inputs.QUARTERLY
        ),
        pl.when(is_fresh("instant") | is_fresh("TTM")).then(pl.col("currency", "statements_at")),
        statement_date=pl.when(is_fresh("instant")).then("instant_end"),
    ).with_columns(balance_sheet_age=(month_number(pl.col("month_end")) - nearest_month).cast(pl.Int64))
