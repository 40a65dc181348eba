"""Why a figure changed. A split is told from the figures themselves, so it needs no price or split file."""

import polars as pl

from pitdb.contract.ordering import continues
from pitdb.tables.statements.items import has_unit
from pitdb.tables.statements.versions import FIGURE

REVISIONS = ("original", "restatement", "split", "rounding", "sign_or_scale", "currency", "method")
_SAME_REPORT = ("cik", "available_at", "period", "period_end")
_ODD_SPLIT_RATIOS = (5 / 4, 4 / 3, 3 / 2, 5 / 2)
LARGEST_SPLIT_RATIO = 500  # A factor of a thousand is a corrected scale.
_SMALLEST_SPLIT_RATIO = 1.015
_RELATIVE_TOLERANCE = 0.005
_HALF_A_CENT = 0.00501
_OLD, _NEW, _ITEM = pl.col("old_value"), pl.col("value"), pl.col("item")


def with_revisions(versions: pl.DataFrame) -> pl.DataFrame:
    """Adds `revision` and what the version before said, to versions that are in order."""
    is_computed = pl.col("derived_from").is_not_null()
    stand_in = pl.when("is_fallback").then("concept")
    rows = versions.with_columns(
        is_new=~continues(FIGURE),
        old_value=_NEW.shift(),
        old_at=pl.col("available_at").shift(),
        old_accession=pl.col("accession").shift(),
        other_unit=pl.col("unit") != pl.col("unit").shift(),
        other_method=(is_computed != is_computed.shift())
        | stand_in.ne_missing(stand_in.shift())
        | pl.col("has_mixed_bases").shift(),
    )
    revision = pl.coalesce(
        pl.when("other_unit").then(pl.lit("currency")),
        pl.when(_is_split()).then(pl.lit("split")),
        pl.when(_is_rounding()).then(pl.lit("rounding")),
        pl.when(_is_sign_or_scale()).then(pl.lit("sign_or_scale")),
        pl.when("other_method").then(pl.lit("method")),
        pl.lit("restatement"),
    )
    changes = rows.filter(~pl.col("is_new")).pipe(_with_split_evidence).with_columns(revision=revision)
    originals = rows.filter("is_new").with_columns(revision=pl.lit("original"))
    return pl.concat([originals, changes.select(originals.columns)])


def _with_split_evidence(changes: pl.DataFrame) -> pl.DataFrame:
    """What the same filing did to the period's share count, EPS and income."""
    counted = changes.with_columns(
        count_factor=pl.when(has_unit("shares")).then(_NEW / _OLD).max().over(_SAME_REPORT),
        income_changed=((_ITEM == "net_income") & ~_is_rounding()).any().over(_SAME_REPORT),
    )
    factor = pl.col("count_factor")
    is_too_small = factor.is_between(1 / _SMALLEST_SPLIT_RATIO, _SMALLEST_SPLIT_RATIO)
    follows = has_unit("per_share") & _rescaled_by(factor) & ~is_too_small
    return counted.with_columns(follows_count=follows.fill_null(False)).with_columns(
        eps_follows=pl.col("follows_count").any().over("cik", "available_at", "period_end")
    )


def _is_split() -> pl.Expr:
    """Counts and EPS moved by one factor in opposite ways; or, with only one of them, by a usual split ratio."""
    size = pl.max_horizontal(_NEW / _OLD, _OLD / _NEW)
    ratios = [size.round().clip(2, LARGEST_SPLIT_RATIO), *map(pl.lit, _ODD_SPLIT_RATIOS)]
    usual_count = pl.any_horizontal((size / ratio - 1).abs() < _RELATIVE_TOLERANCE for ratio in ratios)
    usual_amount = pl.any_horizontal(_rescaled_by(factor) for ratio in ratios for factor in (ratio, 1 / ratio))
    count = has_unit("shares") & (usual_count | pl.col("eps_follows"))
    amount = has_unit("per_share") & (pl.col("follows_count") | (usual_amount & ~pl.col("income_changed")))
    return (count | amount) & (size > _SMALLEST_SPLIT_RATIO)


def _rescaled_by(factor: pl.Expr) -> pl.Expr:
    """Whether the new amount is the old one over `factor`, given that both were rounded to cents."""
    return (_OLD / factor - _NEW).abs() <= _HALF_A_CENT * (1 + 1 / factor) + _NEW.abs() * _RELATIVE_TOLERANCE


def _is_sign_or_scale() -> pl.Expr:
    """Whether only the sign or the scale differs: an XBRL tagging error, and no change in the accounts."""
    mistakes = (-1, 1e-6, 1e-3, 1e3, 1e6)
    return pl.any_horizontal((_NEW / _OLD / factor - 1).abs() < _RELATIVE_TOLERANCE for factor in mistakes)


def _is_rounding() -> pl.Expr:
    """Whether one value is the other rounded to thousands or millions."""
    gap = (_NEW - _OLD).abs()
    coarser = (((_NEW % step == 0) | (_OLD % step == 0)) & (gap <= step / 2) for step in (1e3, 1e5, 1e6))
    roughly = ((_NEW % 1e8 == 0) | (_OLD % 1e8 == 0)) & (gap < _OLD.abs() * _RELATIVE_TOLERANCE) & (gap <= 5e7)
    return (pl.any_horizontal(coarser) & (_NEW * _OLD != 0)) | roughly
