"""From every report of every figure to the versions of each figure."""

import polars as pl

from pitdb.contract.ordering import continues, in_order
from pitdb.tables.statements.arithmetic import derive
from pitdb.tables.statements.items import ITEMS, has_unit
from pitdb.tables.statements.periods import IS_QUARTER, IS_YEAR, START
from pitdb.tables.statements.vintages import authoritative, so_far, with_settled_dates, with_vintages

FIGURE = ("cik", "item", "period", "period_end")
_AT, _VALUE = pl.col("available_at"), pl.col("value")
_LABELS = ("fiscal_year", "fiscal_quarter")
_NEVER_NEGATIVE = ["revenue", *(name for name, item in ITEMS.items() if item.positive)]


def versions_of(reported: pl.DataFrame) -> pl.DataFrame:
    """Each figure's versions, in order. A repeated value is none, and a period keeps its first fiscal labels."""
    reports = authoritative(with_settled_dates(reported)).with_row_index("report")
    candidates = pl.concat([_as_reported(reports), _derived(reports)], how="diagonal")
    standing = _standing(candidates)
    repeats = continues([*FIGURE, "value", "unit"])
    versions = standing.filter(~repeats)
    return versions.with_columns(
        (
            pl.col(name).gather(pl.when(~continues(FIGURE)).then(pl.int_range(pl.len())).forward_fill())
            for name in _LABELS
        ),
        superseded_at=pl.when(continues(FIGURE).shift(-1)).then(_AT.shift(-1)),
    )


def _as_reported(reports: pl.DataFrame) -> pl.DataFrame:
    """A fiscal year is also a trailing year. Twelve months that end in another quarter are only that."""
    kinds = {
        "instant": START.is_null(),
        "Q": IS_QUARTER,
        "FY": IS_YEAR & (pl.col("fiscal_quarter") == 4),
        "TTM": IS_YEAR,
    }
    return pl.concat(reports.filter(holds).with_columns(period=pl.lit(name)) for name, holds in kinds.items())


def _derived(reports: pl.DataFrame) -> pl.DataFrame:
    flows = reports.filter(START.is_not_null(), has_unit("money"))
    series = flows.select("cik", "item", "unit").unique().with_row_index("series")
    narrow = flows.join(series, on=["cik", "item", "unit"]).select(
        *("series", "opens", "closes", "period_start", "period_end", "value", "available_at"),
        *("report", "concept", "is_fallback"),
    )
    results = derive(with_vintages(narrow)).drop("series", "vintage", "until", "stand_in", "for_year")
    described = reports.drop(*results.columns, *_LABELS, strict=False)[results["report"]]
    rows = results.hstack(described).hstack(reports.select(_LABELS)[results["labelled_by"]])
    rows = rows.with_columns(derived_from=reports["accession"][results["oldest_report"]])
    possible = (_VALUE >= 0) | ~pl.col("item").is_in(_NEVER_NEGATIVE)
    return rows.filter(possible).with_columns(_VALUE.round(6), is_derived=True)


def _standing(candidates: pl.DataFrame) -> pl.DataFrame:
    """A reported figure beats a derived one, and none is derived again until all its operands have caught up."""
    is_computed = pl.col("derived_from").is_not_null()
    freshest = pl.col("oldest_at").dt.epoch().neg()
    ties = (
        "period_start",
        "report",
        "value",
        "changed_at",
        "all_changed",
        "own_changed",
        "oldest_report",
        "labelled_by",
    )
    order = (*FIGURE, "available_at", is_computed, freshest, *ties)
    ordered = in_order(candidates, *order).filter(~continues([*FIGURE, "available_at"]))
    last_reported_at = so_far(pl.when(~is_computed).then(_AT), FIGURE)
    changed_at = pl.col("changed_at")
    all_restated = pl.col("all_changed") & (changed_at > last_reported_at).fill_null(True)
    rest_confirmed = pl.col("own_changed") & (pl.col("oldest_at") >= changed_at) & last_reported_at.is_null()
    is_news = all_restated | rest_confirmed
    return ordered.filter(~is_computed | ~continues(FIGURE) | is_news)
