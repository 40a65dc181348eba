"""What the lists say when they are read against each other. Each `with_` function keeps every row."""

import polars as pl
from polars import col

from pitdb.clock.instants import day_of
from pitdb.contract.ordering import join_nearest
from pitdb.tables.action_coverage import with_coverage
from pitdb.tables.shared.price_ranks import CORRECTIONS

EVENT = ("security_id", "ex_date", "is_cash")
"""One source's split is another's spin-off, so the two compete for the day."""

IS_CORRECTION = col.source == CORRECTIONS
SAME_VALUE_WITHIN = 0.01
_SAME_ACTION_WITHIN = pl.duration(days=4)


def with_withdrawals(actions: pl.DataFrame, coverage: pl.LazyFrame) -> pl.DataFrame:
    rows = actions.lazy().sort("ex_date", maintain_order=True)
    for kind in ("split", "dividend"):
        rows = with_coverage(rows, coverage, kind, "ex_date")
    covered = pl.when("is_cash").then("dividend_covered_since").otherwise("split_covered_since").is_not_null()
    only_announced = day_of(col.captured_at.max().over(EVENT)) < col.ex_date
    return rows.with_columns(is_withdrawn=covered & only_announced & ~IS_CORRECTION).collect()


def unlisted(implied: pl.DataFrame, listed: pl.DataFrame) -> pl.DataFrame:
    """The implied actions that no list has. Only a split is told surely from what else is listed for its day."""
    for is_cash in (True, False):
        near = listed.filter(is_cash=is_cash).select("security_id", listed_on="ex_date").sort("listed_on")
        rows = join_nearest(implied.sort("ex_date"), near, "ex_date", "listed_on", by="security_id", within="4d")
        is_same_class = (col.kind == "dividend") == is_cash
        is_listed = (is_same_class & col.listed_on.is_not_null()) | (
            (col.kind != "split") & (col.listed_on == col.ex_date)
        )
        implied = rows.filter(~is_listed.fill_null(False)).drop("listed_on")
    return implied


def with_day_totals(actions: pl.DataFrame) -> pl.DataFrame:
    """Gives each row the total of its file's rows for that day and kind. An equal value is a repeated row.

    A regular and a special dividend add up. `factor` is the product of the file's splits and spin-offs.
    """
    in_one_file = (*EVENT, "raw_sha256", "captured_at")
    distinct = pl.when(pl.struct(*in_one_file, "kind", "value").is_first_distinct()).then("value")

    def product_over(*key: str) -> pl.Expr:
        """A product costs by the group, so the dividends, which are most rows and need none, make one."""
        return col.distinct.product().over(pl.when(~col.is_cash).then(col(name)) for name in key)

    return (
        actions.sort("value", maintain_order=True)
        .with_columns(distinct=distinct)
        .with_columns(
            value=pl.when("is_cash")
            .then(col.distinct.sum().over(in_one_file).round(10))
            .otherwise(product_over(*in_one_file, "kind")),
            factor=pl.when(~col.is_cash).then(product_over(*in_one_file)),
        )
    )


def with_last_sighting(actions: pl.DataFrame) -> pl.DataFrame:
    """Adds `listed_in`, the newest file in which a source gave that value, and that file's `age`."""
    same = (*EVENT, "source", "value")
    return actions.sort("captured_at", "raw_sha256", maintain_order=True).with_columns(
        age=-col.captured_at.last().over(same).dt.epoch(), listed_in=col.raw_sha256.last().over(same)
    )


def with_misdatings(actions: pl.DataFrame) -> pl.DataFrame:
    """Adds `is_misdated`. Two files that date one action differently would apply it twice."""

    def loses_to(offset: int) -> pl.Expr:
        def rival(name: str) -> pl.Expr:
            return col(name).shift(offset)

        return pl.all_horizontal(
            rival("security_id") == col.security_id,
            rival("is_cash") == col.is_cash,
            (rival("ex_date") - col.ex_date).abs() <= _SAME_ACTION_WITHIN,
            (rival("value") / col.value - 1).abs() <= SAME_VALUE_WITHIN,
            rival("standing") < col.standing,
        )

    standing = pl.struct("rank", "age", "listed_in").rank("dense")
    ordered = actions.with_columns(standing=standing).sort("security_id", "is_cash", "ex_date", "kind")
    return ordered.with_columns(is_misdated=loses_to(1) | loses_to(-1))


def as_meant() -> dict[str, pl.Expr]:
    """The value and kind that a vendor means. It writes 1 for 3 as 0.3333, and calls IBM's spin-off a 1.046 split."""
    value = col.value
    whole = pl.when(value >= 1).then(value.round()).otherwise(1 / (1 / value).round())
    unrounded = pl.when(~col.is_cash, value >= 0.01, (whole - value).abs() < 5.1e-5).then(whole).otherwise(value)
    poses_as_split = (col.kind == "split") & ~_is_split_ratio(value) & ~IS_CORRECTION
    return {"value": unrounded, "kind": pl.when(poses_as_split).then(pl.lit("spin_off")).otherwise("kind")}


def _is_split_ratio(value: pl.Expr) -> pl.Expr:
    """Whether it is a ratio of small numbers, or a stock dividend of a round percentage, or the reverse of either."""

    def is_in_parts_of(size: pl.Expr, denominator: int, tolerance: float | pl.Expr) -> pl.Expr:
        return ((size * denominator).round() / denominator - size).abs() < tolerance

    forward = pl.any_horizontal(
        is_in_parts_of(value, 1, 5e-3),
        *(is_in_parts_of(value, parts, 5e-5) for parts in (40, 100)),
        *(is_in_parts_of(value, parts, 5e-4) for parts in (3, 6, 8)),
    )
    # Rounding 1/15 to three decimals moves its reverse by 0.07.
    reverse = pl.any_horizontal(is_in_parts_of(1 / value, parts, 5.1e-4 / value**2) for parts in (3, 4, 10))
    return pl.when(value > 1).then(forward).otherwise(reverse | is_in_parts_of(value, 20, 5e-5))
