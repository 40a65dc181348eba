"""From every report of every figure to the versions of each figure."""

import polars as pl

from pitdb.contract.ordering import continues, in_order, so_far
from pitdb.tables.statements.accounting_basis import authoritative, with_accounting_basis, with_settled_dates
from pitdb.tables.statements.arithmetic import derive
from pitdb.tables.statements.items import ITEMS, has_unit
from pitdb.tables.statements.periods import IS_QUARTER, IS_YEAR, START

FIGURE = ("cik", "item", "period", "period_end")
_PERIOD = pl.Enum(["FY", "Q", "TTM", "instant"])
_AT, _VALUE = pl.col("available_at"), pl.col("value")
_LABELS = ("fiscal_year", "fiscal_quarter")
_NEVER_NEGATIVE = ["revenue", *(name for name, item in ITEMS.items() if item.positive)]
# A candidate for a version has only these, and points by `report` to the rest. Wide rows are slow to sort.
_CANDIDATE = ("report", "period", "period_start", "period_end", "value", "available_at")
_DERIVATION = ("labelled_by", "oldest_report", "oldest_at", "changed_at", "all_changed", "own_changed")


def versions_of(reported: pl.DataFrame) -> pl.DataFrame:
    """Each figure's versions, in order. A repeated value is none, and a period keeps its first fiscal labels."""
    reports = authoritative(with_settled_dates(reported)).with_row_index("report")
    candidates = pl.concat([_as_reported(reports), _derived(reports)], how="diagonal")
    standing = _standing(candidates.hstack(reports.select("cik", "item")[candidates["report"]]))
    standing = standing.with_columns(unit=reports["unit"][standing["report"]])
    versions = standing.filter(~continues(["figure", "value", "unit"]))
    first_label = pl.when(~continues(["figure"])).then(pl.coalesce("labelled_by", "report")).forward_fill()
    described = reports.drop(*versions.columns, *_LABELS, strict=False)[versions["report"]]
    return (
        versions.hstack(described)
        .hstack(reports.select(_LABELS)[versions.select(first_label).to_series()])
        .with_columns(
            pl.col("is_derived") | pl.col("oldest_report").is_not_null(),
            derived_from=reports["accession"][versions["oldest_report"]],
            superseded_at=pl.when(continues(["figure"]).shift(-1)).then(_AT.shift(-1)),
        )
        .drop(_DERIVATION)
    )


def _as_reported(reports: pl.DataFrame) -> pl.DataFrame:
    """The reports as candidates. A fiscal year is also a TTM; twelve months to another quarter are only that."""
    kinds = {
        "instant": START.is_null(),
        "Q": IS_QUARTER,
        "FY": IS_YEAR & (pl.col("fiscal_quarter") == 4),
        "TTM": IS_YEAR,
    }
    by_kind = (reports.lazy().filter(holds).with_columns(period=pl.lit(name, _PERIOD)) for name, holds in kinds.items())
    return pl.concat(by_kind).select(_CANDIDATE).collect()


def _derived(reports: pl.DataFrame) -> pl.DataFrame:
    """The quarters and TTMs that follow from the reports, as candidates."""
    flows = reports.lazy().filter(START.is_not_null(), has_unit("money"))
    narrow = flows.select(
        *("opens", "closes", "period_start", "period_end", "value", "available_at", "report"),
        stand_in=pl.when("is_fallback").then("concept").hash(),
        series=pl.struct("cik", "item", "unit").hash(),
    )
    results = (
        derive(with_accounting_basis(narrow.collect())).cast({"period": _PERIOD}).select(*_CANDIDATE, *_DERIVATION)
    )
    may_be_negative = ~reports["item"].is_in(_NEVER_NEGATIVE)[results["report"]]
    return results.filter((_VALUE >= 0) | may_be_negative).with_columns(_VALUE.round(6))


def _standing(candidates: pl.DataFrame) -> pl.DataFrame:
    """The candidates that count, in order, each with the number of its `figure`.

    A reported figure beats a derived one, and none is derived again until all its operands have caught up.
    """
    is_computed, freshest = pl.col("oldest_report").is_not_null(), pl.col("oldest_at").dt.epoch().neg()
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
    ordered = in_order(candidates, *FIGURE, "available_at", is_computed, freshest, *ties)
    ordered = ordered.with_columns(figure=(~continues(FIGURE)).cum_sum()).filter(~continues(["figure", "available_at"]))
    last_reported_at, changed_at = so_far(pl.when(~is_computed).then(_AT), ["figure"]), pl.col("changed_at")
    all_restated = pl.col("all_changed") & (changed_at > last_reported_at).fill_null(True)
    rest_confirmed = pl.col("own_changed") & (pl.col("oldest_at") >= changed_at) & last_reported_at.is_null()
    return ordered.filter(~is_computed | ~continues(["figure"]) | all_restated | rest_confirmed)
