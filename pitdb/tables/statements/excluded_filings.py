"""Filings whose figures are not the company's own, or not on its scale. Total assets give both away."""

import polars as pl

from pitdb.tables.statements.extract_items import Statements
from pitdb.tables.statements.periods import END, IS_PERIODIC_REPORT, nearest_month_end

_SAME_COMPANY_RATIOS = (0.8, 1.25)
_SCALE_LOG10_TOLERANCE = 0.01


def screened(statements: Statements, facts: pl.LazyFrame) -> Statements:
    """Gives each filing `left_out`, the reason why `fundamentals` does not use it, or null.

    An 8-K may carry the statements of an acquired company, and a proxy statement has only a table of its income.
    """
    assets = statements.items.filter(pl.col("item") == "assets")
    compared = _compared(assets.join(statements.filings, on="filing"), facts)
    may_differ = pl.col("form").str.ends_with("/A")
    reason = pl.coalesce(
        pl.when(~IS_PERIODIC_REPORT & ~pl.col("filing").is_in(assets["filing"].implode())).then(
            pl.lit("it holds no statements")
        ),
        pl.when(~IS_PERIODIC_REPORT & pl.col("all_differ")).then(pl.lit("its assets are not those of earlier reports")),
        pl.when(~may_differ & pl.col("all_rescaled")).then(pl.lit("its assets are off by a power of a thousand")),
    )
    filings = statements.filings.join(compared, on="filing", how="left").with_columns(left_out=reason)
    return statements._replace(filings=filings)


def _compared(assets: pl.DataFrame, facts: pl.LazyFrame) -> pl.DataFrame:
    """How each filing's assets compare with those for the same days in earlier reports of its year and the last."""
    earlier = facts.filter(pl.col("concept") == "Assets", IS_PERIODIC_REPORT, pl.col("value") > 0).select(
        "cik",
        currency="unit",
        closes=nearest_month_end(END),
        earlier="value",
        earlier_at="available_at",
        earlier_year=pl.col("filing_date").dt.year(),
    )
    ratio = pl.col("value") / pl.col("earlier")
    powers = ratio.log10().abs()
    is_rescaled = pl.any_horizontal((powers - power).abs() < _SCALE_LOG10_TOLERANCE for power in (3, 6))
    return (
        assets.lazy()
        .join(earlier, on=["cik", "currency", "closes"])
        .filter(pl.col("earlier_at") < pl.col("available_at"))
        .filter((pl.col("filing_date").dt.year() - pl.col("earlier_year")).is_between(0, 1))
        .group_by("filing")
        .agg(all_differ=(~ratio.is_between(*_SAME_COMPANY_RATIOS)).all(), all_rescaled=is_rescaled.all())
        .collect()
    )
