"""Sorting, and what sorted rows make cheap."""

from collections.abc import Sequence
from typing import TypeVar

import polars as pl

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)


def in_order(rows: pl.DataFrame, *by: str, ties: Sequence[str | pl.Expr] = ()) -> pl.DataFrame:
    """A stable ascending sort, nulls first. `ties` are further keys that few rows need, and only those pay for."""
    rows = rows.rechunk()  # Gathering from several chunks is slow.
    order = _order(rows, *by)
    if ties:
        repeats = rows.select(by)[order].select(continues(by)).to_series()
        places = (repeats | repeats.shift(-1, fill_value=False)).arg_true()
        tied = order[places]
        order.scatter(places, tied[_order(rows[tied], *by, *ties)])
    return rows[order]


def _order(rows: pl.DataFrame, *by: str | pl.Expr) -> pl.Series:
    """Polars sorts a struct as one string of bytes, which is faster than `sort` where the leading keys often tie."""
    keys = {f"key_{place}": key for place, key in enumerate((*by, pl.int_range(pl.len(), dtype=pl.UInt32)))}
    return rows.select(pl.struct(**keys).arg_sort()).to_series()  # type: ignore[call-overload]


def is_duplicated(numbers: pl.Series) -> pl.Series:
    """As Polars' method, which makes a group for each number and so is slower."""
    ordered = numbers.sort()
    return numbers.is_in(ordered.filter(ordered == ordered.shift()).implode())


def continues(key: Sequence[str]) -> pl.Expr:
    """In sorted rows, whether a row has the key of the one before."""
    same = (pl.col(name).eq_missing(pl.col(name).shift()) for name in key)
    return pl.all_horizontal(pl.int_range(pl.len()) > 0, *same)


def so_far(value: pl.Expr, key: Sequence[str]) -> pl.Expr:
    """In sorted rows, the key's latest value that is not null. Far cheaper than a window over many small groups."""
    row = pl.int_range(pl.len())
    found_at = pl.when(value.is_not_null()).then(row).forward_fill()
    return pl.when(found_at >= pl.when(~continues(key)).then(row).forward_fill()).then(value.forward_fill())


def without_repeats(rows: pl.DataFrame, key: Sequence[str], values: Sequence[str]) -> pl.DataFrame:
    """The versions of each key that differ from the one before."""
    return rows.sort(*key, "available_at").filter(~continues([*key, *values]))


def join_nearest(rows: Frame, others: Frame, day: str, other_day: str, *, by: str, within: str) -> Frame:
    """Each row beside the other row whose day is nearest, if one is that near. Both must be sorted by their days."""
    return rows.join_asof(
        others, left_on=day, right_on=other_day, by=by, strategy="nearest", tolerance=within, check_sortedness=False
    )


def join_latest(
    rows: Frame, events: Frame, asked: str, happened: str, *, by: str | list[str] | None, within: str | None = None
) -> Frame:
    """Each row, in the order of `asked`, beside the last event that had `happened` by then, if one is that recent."""
    ordered = events.sort(happened, maintain_order=True)
    return rows.sort(asked).join_asof(
        ordered, left_on=asked, right_on=happened, by=by, tolerance=within, check_sortedness=False
    )


def latest_periods(rows: Frame, by: Sequence[str], period: str) -> Frame:
    """In the order of `available_at`, the rows about the latest period so far: no restatement of an old one."""
    latest = pl.col(period).cum_max()
    ordered = rows.sort(*dict.fromkeys((*by, "available_at", period)), maintain_order=True)
    return ordered.filter(pl.col(period) == (latest.over(by) if by else latest))


def batches_of(sizes: pl.DataFrame, entity: str, most_rows: int) -> list[pl.Series]:
    """The entities in order, in groups of about that many rows. `sizes` has each one's `len`."""
    numbered = sizes.sort(entity).with_columns(batch=(pl.col("len").cast(pl.Int64).cum_sum() - 1) // most_rows)
    return [batch[entity] for batch in numbered.partition_by("batch")]
