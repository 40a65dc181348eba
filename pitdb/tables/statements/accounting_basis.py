"""Which reports of a figure count, and which of them are on one accounting basis.

A `series` stands for one item of one company in one unit. A span is the months that a period `opens` and `closes`.
"""

import polars as pl

from pitdb.contract.ordering import continues, in_order, so_far
from pitdb.tables.statements.items import HAS_CLASSES

_ROUNDING_CHANGE, _MATERIAL_CHANGE = 0.001, 0.01
_SAME_DATE_DAYS = 7
_BASIS_YEARS_BACK = 2
_AT, _VALUE = pl.col("available_at"), pl.col("value")
SPAN = ("series", "opens", "closes")


def with_settled_dates(reports: pl.DataFrame) -> pl.DataFrame:
    """A period keeps the last day that it was first reported with, when a later filing is a few days off."""
    end, is_cover = pl.col("period_end"), pl.col("item") == "shares_outstanding"
    first = reports.filter(~is_cover).group_by("cik", "closes", "period_end").agg(_AT.min())
    first = first.sort("available_at", "period_end").unique(["cik", "closes"], keep="first")
    is_near = ~is_cover & ((end - pl.col("first_end")).dt.total_days().abs() <= _SAME_DATE_DAYS)
    return (
        reports.join(first.select("cik", "closes", first_end="period_end"), on=["cik", "closes"], how="left")
        .with_columns(period_end=pl.when(is_near).then("first_end").otherwise(end))
        .drop("first_end")
    )


def authoritative(reports: pl.DataFrame) -> pl.DataFrame:
    """Leaves out a report that must not override an earlier one of the same figure."""
    key = ("cik", "item", "opens", "period_end")
    ordered = in_order(reports, *key, "available_at", ties=(~pl.col("is_prospectus"), "filing_date", "accession"))
    ordered = ordered.with_columns(figure=(~continues(key)).cum_sum())

    def overrides_better(weak: pl.Expr) -> pl.Expr:
        return weak & so_far(pl.when(~weak, _VALUE != 0).then(True), ["figure"]).is_not_null()

    # A note's table shows a loss in brackets under the label "loss", and is tagged with the wrong sign.
    in_full = so_far(pl.when(~pl.col("is_in_passing")).then(_VALUE), ["figure"])
    flips_sign = pl.col("is_in_passing") & (in_full == -_VALUE).fill_null(False)
    first_concept, first_value = (
        so_far(pl.when(~continues(["figure"])).then(name), ["figure"]) for name in ("concept", "value")
    )
    has_fewer_parts = HAS_CLASSES & (pl.col("concept") != first_concept) & (first_value > _VALUE)
    # An old filing comes again when the SEC edits it. Dates are days, so one number orders figure and date.
    filed = pl.col("figure").cast(pl.Int64) * 1_000_000 + pl.col("filing_date").to_physical()
    kept = ordered.lazy().filter(
        ~overrides_better(pl.col("is_prospectus")),
        ~overrides_better(pl.col("is_fallback")),
        ~overrides_better(pl.col("is_stray")) | (in_full == _VALUE),
        ~flips_sign,
        ~has_fewer_parts,
        filed == filed.cum_max(),
    )
    return kept.filter(~continues(["figure", "available_at"]).shift(-1, fill_value=False)).drop("figure").collect()


def with_accounting_basis(flows: pl.DataFrame) -> pl.DataFrame:
    """Adds `basis_since`, when the report's basis began; `until`, its next report; and `changed_at`, its last change.

    A restatement of 2020 says nothing of the basis of 2012. So a series that was ever restated becomes one series
    `for_year` each of its years, with the operands of that year and the changes to it and the two before.
    """
    rows = flows.sort(*SPAN, "available_at", "period_end")
    repeats = continues(SPAN)
    changed = repeats & (_VALUE.shift() != _VALUE)
    rows = rows.with_columns(
        before=pl.when(repeats).then(_AT.shift()),
        until=pl.when(repeats.shift(-1)).then(_AT.shift(-1)),
        changed_at=so_far(pl.when(changed).then(_AT), SPAN),
        change=pl.when(changed, (_VALUE - _VALUE.shift()).abs() > _rounding_error()).then(
            (_VALUE / _VALUE.shift() - 1).abs()
        ),
    )
    year, is_restated = pl.col("closes").dt.year(), (pl.col("change") > _MATERIAL_CHANGE).any().over("series")
    steady, restated = rows.filter(~is_restated), rows.filter(is_restated)
    is_change = pl.col("change") > _ROUNDING_CHANGE
    yearly = pl.concat(
        restated.filter(is_change | (back < _BASIS_YEARS_BACK) | (pl.col("closes").dt.month() == 12)).with_columns(
            for_year=year + back
        )
        for back in range(_BASIS_YEARS_BACK + 1)
    ).with_columns(series=pl.struct("series", "for_year").hash())
    starts = _basis_starts(yearly.filter(is_change).select("series", "before", "available_at", "change"))
    operands = yearly.filter(pl.col("closes") >= pl.date(pl.col("for_year") - _BASIS_YEARS_BACK, 12, 31))
    dated = operands.sort("available_at").join_asof(
        starts, left_on="available_at", right_on="basis_since", by="series", check_sortedness=False
    )
    return pl.concat([dated, steady], how="diagonal_relaxed").drop("before", "change", "step")


def _rounding_error() -> pl.Expr:
    """By how much rounding alone can make a report differ from the one before: half of the coarser one's `step`."""
    return (pl.col("step") + pl.col("step").shift()) / 2 * (pl.col("step") != pl.col("step").shift())


def _basis_starts(changes: pl.DataFrame) -> pl.DataFrame:
    """Each series' `basis_since`: the times at which a filing began a new accounting basis.

    FY2008 goes from 32 to 37 in January: a new basis. Q1 goes from 10 to 12 in April: the same one, since Q1 was last
    given before January and only catches up.
    """
    found = [changes.clear()]
    while changes.height:
        first = _AT.min().over("series")
        found.append(changes.filter(first == _AT))
        changes = changes.filter(pl.col("before") >= first)
    material = pl.concat(found).filter(pl.col("change") > _MATERIAL_CHANGE)
    return material.select("series", basis_since="available_at").unique().sort("basis_since")
