"""From every report of every figure to the versions of each figure."""

import polars as pl

from pitdb.contract.ordering import continues, in_order, so_far
from pitdb.tables.statements.accounting_basis import authoritative, with_settled_dates
from pitdb.tables.statements.items import has_unit
from pitdb.tables.statements.periods import IS_QUARTER, IS_YEAR, START

FIGURE = ("cik", "item", "period", "period_end")
_PERIOD = pl.Enum(["FY", "Q", "TTM", "instant"])
_AT, _VALUE = pl.col("available_at"), pl.col("value")
_LABELS = ("fiscal_year", "fiscal_quarter")
# A candidate for a version has only these, and points by `report` to the rest. Wide rows are slow to sort.
_CANDIDATE = ("report", "period", "period_start", "period_end", "value", "available_at")
_DERIVATION = ("labelled_by", "oldest_report", "oldest_at", "changed_at", "all_changed", "own_changed")


def counting_reports(reported: pl.DataFrame) -> pl.DataFrame:
    """The reports that count, numbered."""
    return authoritative(with_settled_dates(reported)).with_row_index("report")


def versions_of(reports: pl.DataFrame, derived: pl.DataFrame) -> pl.DataFrame:
    """Each figure's versions, in order. A repeated value is none, and a period keeps its first fiscal labels."""
    results = derived.cast({"period": _PERIOD}).select(*_CANDIDATE, *_DERIVATION, "has_mixed_bases")
    candidates = pl.concat([_as_reported(reports), results], how="diagonal").with_columns(
        pl.col("has_mixed_bases", "is_aside").fill_null(False)
    )
    standing = _standing(candidates.hstack(reports.select("cik", "item")[candidates["report"]]))
    standing = standing.with_columns(unit=reports["unit"][standing["report"]])
    versions = standing.filter(~continues(["figure", "value", "unit", "has_mixed_bases"]))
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
        .drop(*_DERIVATION, "is_aside")
    )


def _as_reported(reports: pl.DataFrame) -> pl.DataFrame:
    """The reports as candidates. A fiscal year is also a TTM; twelve months to another quarter are only that."""
    kinds = {
        "instant": START.is_null(),
        "Q": IS_QUARTER,
        "FY": IS_YEAR & (pl.col("fiscal_quarter") == 4),
        "TTM": IS_YEAR,
    }
    is_aside = pl.col("is_stray") & (pl.col("period") == "Q") & has_unit("money")
    by_kind = (reports.lazy().filter(holds).with_columns(period=pl.lit(name, _PERIOD)) for name, holds in kinds.items())
    return pl.concat(by_kind).select(*_CANDIDATE, is_aside=is_aside).collect()


def _standing(candidates: pl.DataFrame) -> pl.DataFrame:
    """The candidates that count, in order, each with the number of its `figure`.

    A reported figure beats a derived one, unless it is an aside in a note. None is derived again until all its
    operands have caught up.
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
    ordered = in_order(candidates, *FIGURE, "available_at", ties=("is_aside", is_computed, freshest, *ties))
    was_derived = so_far(pl.when(is_computed).then(True), ["figure"]).is_not_null()
    ordered = ordered.with_columns(figure=(~continues(FIGURE)).cum_sum()).filter(
        ~continues(["figure", "available_at"]), ~(pl.col("is_aside") & was_derived)
    )
    last_reported_at, changed_at = so_far(pl.when(~is_computed).then(_AT), ["figure"]), pl.col("changed_at")
    all_restated = pl.col("all_changed") & (changed_at > last_reported_at).fill_null(True)
    rest_confirmed = pl.col("own_changed") & (pl.col("oldest_at") >= changed_at) & last_reported_at.is_null()
    is_first = ~continues(["figure"]) | pl.col("has_mixed_bases").shift()
    return ordered.filter(~is_computed | is_first | all_restated | rest_confirmed)


def as_filed(reports: pl.DataFrame) -> pl.DataFrame:
    """Each change to a period that filings report, in order, with nothing derived."""
    rows = reports.with_columns(period=pl.col("opens").cast(pl.String), derived_from=None, has_mixed_bases=False)
    ordered = rows.filter(START.is_not_null()).sort(*FIGURE, "available_at")
    return ordered.filter(~continues([*FIGURE, "value", "unit"]))
