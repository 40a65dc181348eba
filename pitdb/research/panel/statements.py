"""Each issuer's statements as they stood at a cutoff.

The figures of one row come from one balance sheet and one twelve-month period, in one currency. Earlier periods
are counted back from those, and are in the version that was current at the cutoff.
"""

import polars as pl

from pitdb.contract.ordering import join_latest
from pitdb.research.panel import inputs
from pitdb.research.panel.months import EXPIRY_MONTHS, latest, month_number, months_after, stands

YEARS_BACK = 5
"""Thirteen quarters before a period that is about to expire."""

_DAYS_IN_A_QUARTER = 365.25 / 4
# Quarters of 12 and 16 weeks stray this far; a changed fiscal year strays further, and is not compared.
_DAYS_OFF_SCHEDULE = 25
_STATE = ["cik", "statements_at"]

_PERIOD = pl.Enum(["Q", "TTM", "instant"])
_ITEM = pl.Enum([*inputs.BALANCES, *inputs.FLOWS])
_WANTED = pl.DataFrame(
    [
        *(("instant", 0, item, item) for item in inputs.BALANCES),
        *(("instant", 1, item, f"{item}_1q") for item in inputs.BALANCES_A_QUARTER_AGO),
        *(("instant", 4, item, f"{item}_1y") for item in inputs.BALANCES_A_YEAR_AGO),
        *(("TTM", 0, item, item) for item in inputs.FLOWS),
        *(("TTM", 4, item, f"{item}_1y") for item in inputs.FLOWS_A_YEAR_AGO),
        *(("Q", back, item, f"{item}_{back}") for item in inputs.QUARTERLY for back in range(inputs.QUARTERS)),
    ],
    schema={"period": _PERIOD, "quarters_back": pl.Int64, "item": _ITEM, "column": pl.String},
    orient="row",
).with_row_index("place")
_LEADING_ITEMS = ("assets", "net_income", "revenue")
_PERIOD_KEY = ["cik", "period", "unit"]

IS_FIGURE = (pl.col("period").is_in(["instant", "TTM"]) & pl.col("item").is_in(_ITEM.categories.implode())) | (
    (pl.col("period") == "Q") & pl.col("item").is_in(inputs.QUARTERLY)
)


def is_wanted(year: int) -> pl.Expr:
    """The rows of `fundamentals` that the panel's rows of that year can use."""
    period, item = pl.col("period"), pl.col("item")
    is_recent = pl.col("period_end") >= months_after(pl.date(year, 1, 1), -EXPIRY_MONTHS - 14)
    is_count = (item == "shares_outstanding") | (is_recent & (item == "shares_basic") & (period != "TTM"))
    return (IS_FIGURE & (is_recent | (period == "Q"))) | is_count


def with_statements(stocks: pl.DataFrame, fundamentals: pl.LazyFrame) -> pl.LazyFrame:
    facts = _facts(fundamentals.filter(pl.col("cik").is_in(stocks["cik"].unique().implode()))).collect().lazy()
    # Statements change four times a year, so they are put together once for each change and not for each month.
    changes = pl.concat(
        facts.select("cik", statements_at=name).drop_nulls().unique() for name in ("available_at", "superseded_at")
    )
    dated = join_latest(stocks.lazy(), changes, "cutoff_at", "statements_at", by=["cik"]).collect().lazy()
    states = dated.select(_STATE).drop_nulls().unique().collect().with_row_index("state")
    periods = (
        facts.filter(pl.col("item").is_in(_LEADING_ITEMS))
        .group_by(*_PERIOD_KEY, "period_end")
        .agg(known_at=pl.min("available_at"))
        .collect()
        .lazy()
    )
    newest = _newest_periods(states.lazy(), periods).collect().lazy()
    figures = states.hstack(_side_by_side(_values(newest, periods, facts), states.height))
    ends = newest.group_by("state").agg(
        pl.col("unit").first().cast(pl.String).alias("currency"),
        *(pl.col("latest_end").filter(period=period).max().alias(f"{period}_end") for period in _PERIOD.categories),
    )
    return _unless_expired(dated.join(figures.lazy().join(ends, on="state", how="left"), on=_STATE, how="left"))


def _facts(fundamentals: pl.LazyFrame) -> pl.LazyFrame:
    period, item = pl.col("period"), pl.col("item")
    return fundamentals.filter(~item.is_in(["shares_outstanding", "shares_basic"])).select(
        *("cik", "period_end", "value", "available_at", "superseded_at"),
        *(period.cast(_PERIOD), item.cast(_ITEM), pl.col("unit").cast(pl.Categorical)),
    )


def _newest_periods(states: pl.LazyFrame, periods: pl.LazyFrame) -> pl.LazyFrame:
    """The newest period of each kind in each state, if it is in the currency of the newest of all."""
    advances = (
        periods.sort("known_at", "period_end", pl.col("unit").cast(pl.String))
        .filter(pl.col("period_end") == pl.col("period_end").cum_max().over("cik", "period"))
        .rename({"period_end": "latest_end"})
    )
    kinds = states.join(_WANTED.lazy().select("period").unique(), how="cross")
    newest = join_latest(kinds, advances, "statements_at", "known_at", by=["cik", "period"]).drop_nulls("latest_end")
    currencies = latest(newest, ["state"], "latest_end", "period")
    return newest.join(currencies, on=["state", "unit"], how="semi").drop("known_at")


def _values(newest: pl.LazyFrame, periods: pl.LazyFrame, facts: pl.LazyFrame) -> pl.DataFrame:
    """Each state's figures, with the `place` of each among the wanted ones."""
    days_back = (pl.col("latest_end") - pl.col("period_end")).dt.total_days()
    anchors = newest.select(*_PERIOD_KEY, "latest_end").unique().collect().with_row_index("anchor").lazy()
    candidates = (
        anchors.join(periods, on=_PERIOD_KEY)
        .with_columns(quarters_back=(days_back / _DAYS_IN_A_QUARTER).round().cast(pl.Int64))
        .filter(days_back >= 0, (days_back - pl.col("quarters_back") * _DAYS_IN_A_QUARTER).abs() <= _DAYS_OFF_SCHEDULE)
        .sort("period_end")
        .join(_WANTED.lazy().drop("column"), on=["period", "quarters_back"], maintain_order="left")
        .join(facts, on=[*_PERIOD_KEY, "period_end", "item"], maintain_order="left")
    )
    states = newest.join(anchors, on=[*_PERIOD_KEY, "latest_end"]).select("anchor", "state", cutoff_at="statements_at")
    return (
        candidates.join(states, on="anchor", maintain_order="left")
        .filter(stands(), pl.col("known_at") <= pl.col("cutoff_at"))
        .select("state", "place", "value")
        .collect(engine="in-memory")
    )


def _side_by_side(values: pl.DataFrame, states: int) -> pl.DataFrame:
    """A pivot, many times faster than the general one. Of two values for one cell, the later period's stays."""
    cells = pl.repeat(None, states * _WANTED.height, dtype=pl.Float64, eager=True)
    cells.scatter(values["place"] * states + values["state"], values["value"])
    return pl.DataFrame({name: cells.slice(place * states, states) for place, name in enumerate(_WANTED["column"])})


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
