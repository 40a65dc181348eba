"""Where two versions of a table's rows disagree."""

import polars as pl

from pitdb.contract.table import Table

WHOLE_ROW = "(the row)"
_CHUNK_ROWS = 500_000
# Far below any leak, and above what summing in another order can do.
_RELATIVE_TOLERANCE = 1e-9
_ABSOLUTE_TOLERANCE = 1e-12


def differing(old: pl.LazyFrame, new: pl.LazyFrame, key: str | None = None) -> pl.Series:
    """The values of `key` whose rows are not the same on both sides, in any order. With no key, one value or none."""
    sums = []
    for sign, rows in ((-1, old), (1, new)):
        for chunk in rows.collect_batches(chunk_size=_CHUNK_ROWS, maintain_order=False, engine="streaming"):
            hashes = chunk.hash_rows().hash().reinterpret(signed=True) * sign
            sums.append(chunk.select(key or pl.lit(0), _sum=hashes).group_by(pl.first()).sum())
    if not sums:
        return pl.Series()
    return pl.concat(sums).group_by(pl.first()).sum().filter(pl.col("_sum") != 0).to_series()


def differences(table: Table, stored: pl.DataFrame, replayed: pl.DataFrame) -> pl.DataFrame:
    """One row for each cell that differs: the key, then `column`, `stored` and `replayed`, as text."""
    key = list(table.key or table.schema.names())
    if stored.equals(replayed):
        stored = replayed = stored.clear()
    found = [
        _cells(stored.join(replayed, on=key, how="anti", nulls_equal=True), key, WHOLE_ROW, "present", "absent"),
        _cells(replayed.join(stored, on=key, how="anti", nulls_equal=True), key, WHOLE_ROW, "absent", "present"),
    ]
    both = stored.join(replayed, on=key, nulls_equal=True, suffix=" replayed")
    for name in table.schema if both.height else ():
        if name not in key and (unequal := both.filter(_differs(name, table.schema[name]))).height:
            found.append(_cells(unequal, key, name, _text(unequal[name]), _text(unequal[f"{name} replayed"])))
    return pl.concat(found).sort(key, maintain_order=True)


def _differs(name: str, dtype: pl.DataType) -> pl.Expr:
    stored, replayed = pl.col(name), pl.col(f"{name} replayed")
    if not dtype.is_float():
        return stored.ne_missing(replayed)
    close = stored.is_close(replayed, rel_tol=_RELATIVE_TOLERANCE, abs_tol=_ABSOLUTE_TOLERANCE)
    return stored.ne_missing(replayed) & ~close.fill_null(False)


def _text(values: pl.Series) -> pl.Series:
    if values.dtype.is_nested():
        return pl.Series([str(value) for value in values.to_list()])
    return values.cast(pl.String).fill_null("null")


def _cells(
    rows: pl.DataFrame, key: list[str], column: str, stored: str | pl.Series, replayed: str | pl.Series
) -> pl.DataFrame:
    return rows.select(key).with_columns(column=pl.lit(column), stored=pl.lit(stored), replayed=pl.lit(replayed))
