"""Gives parsed rows their dataset's types, and a reason to each row that cannot take them."""

import polars as pl

from pitdb.clock.instants import is_before_day
from pitdb.contract.dataset import ORIGIN, Dataset, row_key
from pitdb.ingest.ranges import out_of_range

_EMPTY_LOG = pl.DataFrame(schema={**ORIGIN, "row_key": pl.String, "reason": pl.String})


def typed(dataset: Dataset, rows: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The sound rows, and the log of the others. `rows` carries the origin columns already."""
    absent = [name for name in (*dataset.columns, "problem") if name not in rows.columns]
    rows = rows.with_columns(pl.lit(None, dataset.schema.get(name, pl.String)).alias(name) for name in absent)
    rows = _trimmed(rows, [name for name in dataset.columns if dataset.schema[name] == pl.String])
    values = _values(dataset, rows)
    # Dates and numbers seldom have spaces around them, so they are trimmed only if some could not be read.
    if _lossy(rows, values):
        rows = _trimmed(rows, _lossy(rows, values))
        values = _values(dataset, rows)
    lossy = _lossy(rows, values)
    given = rows.select(*(pl.col(name).alias(f"given_{name}") for name in lossy), "problem", *ORIGIN)
    problem = values.hstack(given).select(_problem(dataset, values, lossy).alias("reason")).to_series()
    bad = problem.is_not_null()
    sound, log = values.hstack(rows.select(*ORIGIN)), _EMPTY_LOG
    if bad.any():
        sound = sound.filter(~bad)
        log = rows.filter(bad).select(*ORIGIN, row_key(dataset.key)).with_columns(problem.drop_nulls())
    return sound.with_columns(**dataset.per_file), log


def _trimmed(rows: pl.DataFrame, names: list[str]) -> pl.DataFrame:
    text = [name for name in names if rows[name].dtype == pl.String]
    stripped = rows.with_columns(pl.col(name).str.strip_chars() for name in text)
    return stripped.with_columns(
        pl.when(pl.col(name) != "").then(name) for name in text if (stripped[name] == "").any()
    )


def _values(dataset: Dataset, rows: pl.DataFrame) -> pl.DataFrame:
    """Lazily, so that what a cast uses twice is computed once."""
    given = rows.schema
    return rows.lazy().select(_cast(name, given[name], dataset.schema[name]) for name in dataset.columns).collect()


def _lossy(rows: pl.DataFrame, values: pl.DataFrame) -> list[str]:
    return [column.name for column in values if column.null_count() > rows[column.name].null_count()]


def _cast(name: str, given: pl.DataType, wanted: pl.DataType) -> pl.Expr:
    value = pl.col(name)
    if given == pl.String and wanted == pl.Date:
        return value.str.to_date("%Y-%m-%d", strict=False)
    if given == pl.String and isinstance(wanted, pl.Datetime):
        return value.str.to_datetime("%+", time_unit="us", time_zone="UTC", strict=False)
    if given == pl.String and wanted == pl.Time:
        return value.str.to_time("%T%.f", strict=False)
    if given == pl.String and wanted == pl.Boolean:
        return value.str.to_lowercase().replace_strict(
            {"true": True, "1": True, "false": False, "0": False}, default=None
        )
    if wanted.is_float() or (wanted.is_integer() and not given.is_integer()):
        number = value.cast(pl.Float64, strict=False)
        sound = number.is_finite() if wanted.is_float() else number == number.floor()
        return pl.when(sound).then(number).cast(wanted, strict=False)
    return value.cast(wanted, strict=False)


def _problem(dataset: Dataset, values: pl.DataFrame, lossy: list[str]) -> pl.Expr:
    reasons = [pl.col("problem").cast(pl.String)]
    for name in lossy:
        lost = pl.col(name).is_null() & pl.col(f"given_{name}").is_not_null()
        reasons.append(pl.when(lost).then(pl.lit(f"{name} is not {_described(dataset.schema[name])}")))
    for name in dict.fromkeys((*dataset.key, *dataset.required, *filter(None, [dataset.dated_by]))):
        if name in ORIGIN or values[name].has_nulls():
            reasons.append(pl.when(pl.col(name).is_null()).then(pl.lit(f"{name} is missing")))
    if dataset.dated_by and not dataset.looks_ahead:
        dated, captured = pl.col(dataset.dated_by), pl.col("captured_at")
        late = is_before_day(captured, dated) if dataset.schema[dataset.dated_by] == pl.Date else captured < dated
        reasons.append(pl.when(late).then(pl.lit(f"{dataset.dated_by} is later than the capture")))
    return pl.coalesce(*reasons, *out_of_range(dataset, values))


def _described(dtype: pl.DataType) -> str:
    if dtype.is_numeric():
        return "a whole number" if dtype.is_integer() else "a number"
    return "a date" if dtype == pl.Date else "a time" if dtype.is_temporal() else f"of type {dtype}"
