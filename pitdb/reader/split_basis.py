"""Puts share counts and amounts per share on the split basis of a later instant."""

from typing import Literal

import polars as pl
from polars import col

from pitdb.errors import UsageError
from pitdb.reader.stored import Stored

Basis = Literal["none", "split"]

_RESTATED_WITHIN_DAYS = (-60, 200)
_SAME_RATIO_WITHIN = 0.1


def wants_splits(adjust: Basis) -> bool:
    if adjust not in ("none", "split"):
        raise UsageError(f"adjust must be 'none' or 'split', not {adjust!r}.")
    return adjust == "split"


def on_basis_of(stored: Stored, figures: pl.DataFrame, at: pl.Expr, cik: str = "cik") -> pl.DataFrame:
    """The figures with each `value` adjusted for the splits between its `split_basis_date` and `at`."""
    numbered = figures.with_row_index("_figure")
    asked = numbered.drop_nulls("split_basis_date").select(
        "_figure", "split_basis_date", "available_at", cik=cik, at=at, is_count=col.split_basis_date == col.period_end
    )
    # Statements may be restated for a split that is only declared. A cover's count never is.
    is_restated = (col.available_at >= col.restated_at).fill_null(False)
    lacks_it = (
        pl.when(col.ex_date.is_null())
        .then(~is_restated)
        .otherwise((col.split_basis_date < col.ex_date) & (col.is_count | ~is_restated))
    )
    factors = (
        asked.join(_splits(stored, asked["cik"].unique()), on="cik")
        .filter(col.known_at <= col.at, lacks_it)
        .group_by("_figure")
        .agg(_factor=col.ratio.sort().product())
    )
    factor = col._factor.fill_null(1.0)
    return (
        numbered.join(factors, on="_figure", how="left", maintain_order="left")
        .with_columns(value=pl.when(col.unit == "shares").then(col.value * factor).otherwise(col.value / factor))
        .select(figures.columns)
    )


def _splits(stored: Stored, ciks: pl.Series) -> pl.DataFrame:
    """The issuers' splits: those of their primary stocks, and those that only their filings show."""
    is_asked = col.cik.is_in(ciks.implode())
    primary = stored.history("security").filter("is_primary")
    links = stored.history("issuer_history").filter(is_asked).join(primary, on="security_id", how="semi")
    listed = (
        stored.history("corporate_actions")
        .filter(kind="split")
        .join(links.select("security_id", "cik").unique(), on="security_id")
        .select("cik", "ex_date", ratio="value", known_at="available_at")
        .unique(["cik", "ex_date"])
        .collect()
    )
    if "restated_splits" not in stored.release.tables:  # An older release.
        return listed.with_columns(restated_at=pl.lit(None, listed.schema["known_at"]))
    restated = (
        stored.history("restated_splits")
        .filter(is_asked)
        .select("cik", "filing_date", "ratio", restated_at="available_at")
        .collect()
    )
    near = listed.join(restated, on="cik", suffix="_filed").filter(
        (col.filing_date - col.ex_date).dt.total_days().is_between(*_RESTATED_WITHIN_DAYS)
    )
    # One restatement can be for several stock dividends.
    is_same = pl.any_horizontal(
        (ratio / col.ratio_filed).log().abs() < _SAME_RATIO_WITHIN
        for ratio in (col.ratio, col.ratio.product().over("cik", "restated_at"))
    )
    same = near.filter(is_same).sort((col.filing_date - col.ex_date).abs())
    dated = listed.join(
        same.unique(["cik", "ex_date"], keep="first").select("cik", "ex_date", "restated_at"),
        on=["cik", "ex_date"],
        how="left",
    )
    undated = restated.join(same, on=["cik", "restated_at"], how="anti").with_columns(known_at="restated_at")
    return pl.concat([dated, undated.drop("filing_date")], how="diagonal")
