"""The accounting identity, on the latest balance sheet of each filing."""

import polars as pl

from pitdb.tables.statements.extract_items import Statements

STATUSES = ("reconciles", "flagged", "insufficient")
_PARTS = ("assets", "liabilities", "total_equity", "temporary_equity", "liabilities_and_equity")
_SUBTOTALS = ("current_liabilities", "noncurrent_liabilities")
_ROUNDING_STEPS = 2
_MOST_ROUNDING_SHARE = 0.001
_ASSETS, _LIABILITIES, _EQUITY, _TEMPORARY, _TOTAL = map(pl.col, _PARTS)


def reconcile(statements: Statements) -> pl.DataFrame:
    sheets = statements.filings.join(_latest_sheets(statements.items), on="filing", how="left")
    # Two subtotals can prove the identity. They cannot disprove it, because the second often leaves debt out.
    subtotals = pl.col(_SUBTOTALS[0]) + pl.col(_SUBTOTALS[1])
    are_whole = ~_beyond_rounding(_ASSETS - subtotals - _EQUITY - _TEMPORARY.fill_null(0))
    sheets = sheets.with_columns(_LIABILITIES.fill_null(pl.when(are_whole).then(subtotals)))
    # A note may tag redeemable interests that the balance sheet carries within another line.
    stands_apart = _beyond_rounding(_ASSETS - _LIABILITIES - _EQUITY).fill_null(True)
    sheets = sheets.with_columns(pl.when(stands_apart).then(_TEMPORARY))
    gap = _ASSETS - _LIABILITIES - _EQUITY - _TEMPORARY.fill_null(0)
    totals_differ, parts_differ = _beyond_rounding(_ASSETS - _TOTAL), _beyond_rounding(gap)
    verdict = pl.coalesce(
        pl.when(condition).then(pl.struct(status=pl.lit(status), reason=pl.lit(reason, pl.String)))
        for condition, status, reason in (
            (pl.col("period_end").is_null(), "insufficient", "the filing has no balance sheet"),
            (_ASSETS.is_null(), "insufficient", "total assets are not reported"),
            (totals_differ, "flagged", "assets differ from the reported total of liabilities and equity"),
            (_LIABILITIES.is_null(), "insufficient", "total liabilities are not reported"),
            (_EQUITY.is_null(), "insufficient", "equity is not reported"),
            (parts_differ & (gap > 0), "flagged", "assets exceed liabilities plus equity"),
            (parts_differ, "flagged", "liabilities plus equity exceed assets"),
            (pl.lit(True), "reconciles", None),
        )
    )
    difference = pl.when(totals_differ).then(_ASSETS - _TOTAL).otherwise(gap)
    return sheets.with_columns(verdict.struct.unnest(), difference=difference, unit="currency")


def _latest_sheets(items: pl.DataFrame) -> pl.DataFrame:
    """Only figures that the filer gave: one that was taken from the identity would prove nothing."""
    item = pl.col("item")
    from_identity = (item == "liabilities") & pl.col("is_fallback")
    return (
        items.filter(item.is_in(_PARTS + _SUBTOTALS), ~from_identity)
        .filter(pl.col("period_end") == pl.max("period_end").over("filing"))
        .group_by("filing", "period_end")
        .agg(pl.col("value").filter(item == name).first().alias(name) for name in _PARTS + _SUBTOTALS)
    )


def _beyond_rounding(difference: pl.Expr) -> pl.Expr:
    """Whether a difference is more than rounding. A statement in millions can be off by a million or two."""
    step = pl.max_horizontal(
        pl.when(pl.all_horizontal(pl.col(_PARTS).fill_null(0) % size == 0)).then(size).otherwise(1)
        for size in (1e3, 1e5, 1e6)
    )
    return difference.abs() > pl.min_horizontal(step * _ROUNDING_STEPS, _ASSETS.abs() * _MOST_ROUNDING_SHARE)
