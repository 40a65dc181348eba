"""Standardized unexpected earnings, from each company's own past (Foster, Olsen and Shevlin 1984)."""

import polars as pl

from pitdb.contract.columns import AVAILABILITY, SECURITY_ID, Column
from pitdb.contract.step import Inputs, Use, builds
from pitdb.contract.table import Table
from pitdb.tables.all_splits import ALL_SPLITS
from pitdb.tables.earnings.contracts import EARNINGS, REPORT_DATE, first_versions
from pitdb.tables.fundamentals import ORIGINAL_FILINGS

QUARTERS = 8
FEWEST_QUARTERS = 4
_A_YEAR_IN_DAYS = (320, 410)
_TWO_YEARS_IN_DAYS = 775
# Identical surprises leave a deviation that is only rounding.
_NEGLIGIBLE_DEVIATION = 1e-9

SURPRISES = Table(
    "work.surprises",
    "Each report's surprise against the same quarter a year before.",
    columns=(
        SECURITY_ID,
        REPORT_DATE,
        Column("sue", pl.Float64, "In standard deviations.", nullable=True),
        *AVAILABILITY,
    ),
    key=("security_id", "report_date"),
    dated_by="report_date",
    measures="report_date",
)


@builds(
    SURPRISES,
    uses=[
        EARNINGS,
        ALL_SPLITS,
        Use(ORIGINAL_FILINGS, where=lambda _: (pl.col("item") == "net_income") & (pl.col("period") == "Q"), on="cik"),
    ],
    by="security_id",
)
def surprises(inputs: Inputs) -> pl.LazyFrame:
    in_order = (
        _with_earned(first_versions(inputs[EARNINGS]), inputs)
        .sort("security_id", "available_at", "report_date")
        .filter(pl.col("report_date") == pl.col("report_date").cum_max().over("security_id"))
    )
    year_ago = pl.coalesce(_earlier("earned", back, *_A_YEAR_IN_DAYS) for back in range(1, 6))
    change, unexpected = pl.col("change"), pl.col("unexpected")
    return (
        in_order.with_columns(change=pl.col("earned") - year_ago)
        .with_columns(unexpected=change - _if_enough(_past("change"), _past("change").list.mean()))
        .with_columns(deviation=_if_enough(_past("unexpected"), _past("unexpected").list.std()))
        .with_columns(sue=pl.when(pl.col("deviation") > _NEGLIGIBLE_DEVIATION).then(unexpected / pl.col("deviation")))
    )


def _with_earned(reports: pl.LazyFrame, inputs: Inputs) -> pl.LazyFrame:
    """A vendor's EPS on one split basis. Without a vendor, net income: filings give no EPS for a fourth quarter."""
    splits = (
        inputs[ALL_SPLITS]
        .sort("available_at", "ex_date")
        .select("security_id", "available_at", shares=pl.col("value").cum_prod().over("security_id"))
    )
    incomes = (
        inputs[ORIGINAL_FILINGS]
        .sort("available_at", "value")
        .unique(["cik", "period_end"], keep="first")
        .select("cik", "period_end", "unit", net_income="value", income_at="available_at")
    )
    is_filed = pl.col("source") == "sec"
    return (
        reports.sort("available_at")
        .join_asof(splits, on="available_at", by="security_id", check_sortedness=False)
        .join(incomes, on=["cik", "period_end"], how="left")
        .with_columns(pl.when(pl.col("income_at") <= pl.col("available_at")).then(pl.col("net_income", "unit")))
        .with_columns(
            earned=pl.when(is_filed).then("net_income").otherwise(pl.col("eps_actual") * pl.col("shares").fill_null(1)),
            measure=pl.when(is_filed).then("unit").otherwise("source"),
        )
    )


def _earlier(column: str, back: int, fewest_days: int, most_days: int) -> pl.Expr:
    """The value that many reports back, if it is of the same stock and measure, and of the right age."""
    same = (pl.col(name) == pl.col(name).shift(back) for name in ("security_id", "measure"))
    age = (pl.col("report_date") - pl.col("report_date").shift(back)).dt.total_days()
    return pl.when(*same, age.is_between(fewest_days, most_days)).then(pl.col(column).shift(back))


def _past(column: str) -> pl.Expr:
    return pl.concat_list(
        _earlier(column, back, 1, _TWO_YEARS_IN_DAYS) for back in range(1, QUARTERS + 1)
    ).list.drop_nulls()


def _if_enough(values: pl.Expr, statistic: pl.Expr) -> pl.Expr:
    return pl.when(values.list.len() >= FEWEST_QUARTERS).then(statistic)
