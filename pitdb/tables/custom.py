"""The user's own tables, each made from its declaration."""

import hashlib
from dataclasses import replace
from functools import cache

import polars as pl
from polars import col

from pitdb.clock.availability import available
from pitdb.clock.instants import start_of_day
from pitdb.contract.columns import SECURITY_ID, VERSION_COLUMNS, Column, DataType, optional
from pitdb.contract.dataset import member_of
from pitdb.contract.load import Load
from pitdb.contract.step import Inputs, Step, builds
from pitdb.contract.table import CUSTOM_SCHEMA, Table
from pitdb.datasets.custom import CUSTOM_ROWS, LAYOUT_SEPARATOR, ColumnType, CustomColumn, CustomTable
from pitdb.datasets.prices import EVERY_SYMBOL
from pitdb.identity.placing import PLACING, place
from pitdb.tables.shared.other_ids import OTHER_IDS, by_other_ids

_DTYPES: dict[ColumnType, DataType] = {"number": pl.Float64, "date": pl.Date, "boolean": pl.Boolean, "text": pl.String}
_OF_A_STOCK = "its file gives other values for the same stock, day and time of publication"
_OF_A_DAY = "its file gives other values for the same day; if the rows are about stocks, name their column `symbol`"


@cache
def custom_step(declared: CustomTable) -> Step:
    dataset, subject = member_of(CUSTOM_ROWS, declared.name), (SECURITY_ID,) if declared.by_stock else ()
    table = Table(
        f"{CUSTOM_SCHEMA}.{declared.name}",
        "A table of your own, with a version for each changed value.",
        columns=(
            *subject,
            Column("date", pl.Date, "The day that the row describes."),
            *(optional(column.name, "From your files.", _DTYPES[column.type]) for column in declared.columns),
            *VERSION_COLUMNS,
        ),
        key=("date", *(column.name for column in subject), "available_at"),
        dated_by="date",
        measures="date",
    )

    def build(inputs: Inputs) -> Load:
        return _versions(inputs.load(dataset), inputs, declared, table)

    build.__name__ = f"{CUSTOM_SCHEMA}__{declared.name}"
    uses = (*PLACING, *OTHER_IDS) if declared.by_stock else ()
    step = builds(table, loads=dataset, uses=uses, yearly=True, by="date")(build)
    return replace(step, version=hashlib.sha256(repr(declared).encode()).hexdigest()[:16])


def _versions(load: Load, inputs: Inputs, declared: CustomTable, table: Table) -> Load:
    # Numbered until the end, so that no name of the user's can meet one of ours.
    key, columns = table.key[:-1], {f"value_{at}": column for at, column in enumerate(declared.columns)}
    load = load.with_columns(available(col.published_at, col.rule))
    load = load.reject(col.available_at < start_of_day(col.date), "it is public before its date")
    if declared.by_stock:
        load = place(load, inputs, "date", otherwise=by_other_ids)
    else:
        load = load.reject(col.symbol != EVERY_SYMBOL, "it names a stock, and the table's rows do not")
    load = load.then(_with_cells, columns)
    for name, column in columns.items():
        typed = _cast(col(name), column.type)
        load = load.reject(typed.is_null() & col(name).is_not_null(), f"{column.name} is not a {column.type}")
        load = load.with_columns(typed.alias(name))
    in_file = (*table.key, "raw_sha256", "captured_at")
    if load.rows.select(in_file).hash_rows().is_duplicated().any() and columns:
        load = load.reject(
            pl.struct(list(columns)).n_unique().over(in_file) > 1, _OF_A_STOCK if declared.by_stock else _OF_A_DAY
        )
    own = [*key, *(column.name for column in VERSION_COLUMNS)]
    return (
        load.then(_with_absent_columns_filled, key, list(columns))
        .revised(key, list(columns))
        .then(lambda rows: rows.select(*own, *(col(name).alias(column.name) for name, column in columns.items())))
    )


def _with_cells(rows: pl.DataFrame, columns: dict[str, CustomColumn]) -> pl.DataFrame:
    """Adds each column's text, and whether the row's file has that column."""
    layouts = {layout: (layout or "").split(LAYOUT_SEPARATOR) for layout in rows["layout"].unique()}
    for name, column in columns.items():
        places = {layout: keys.index(column.key) for layout, keys in layouts.items() if column.key in keys}
        place = (
            col.layout.replace_strict(places, default=None, return_dtype=pl.Int64) if places else pl.lit(None, pl.Int64)
        )
        rows = rows.with_columns(col.cells.list.get(place).alias(name), place.is_not_null().alias(f"has_{name}"))
    return rows.drop("cells", "layout")


def _cast(text: pl.Expr, kind: ColumnType) -> pl.Expr:
    if kind == "boolean":
        return text.replace_strict({"true": True, "false": False}, default=None, return_dtype=pl.Boolean)
    return text.str.to_date("%F", strict=False) if kind == "date" else text.cast(_DTYPES[kind], strict=False)


def _with_absent_columns_filled(rows: pl.DataFrame, key: tuple[str, ...], names: list[str]) -> pl.DataFrame:
    """A file says nothing of a column that it lacks. The same publication in another file does, else the one before."""
    if not (partial := [name for name in names if not rows[f"has_{name}"].all()]):
        return rows
    stamp = (*key, "available_at")
    rows = rows.sort(*stamp, "captured_at", "raw_sha256").with_row_index("row")
    for name in partial:
        rows = rows.with_columns(given=pl.when(f"has_{name}").then("row")).with_columns(
            first=col.given.min().over(stamp)
        )
        source = pl.coalesce(col.given.forward_fill().over(stamp), col("first").forward_fill().over(key))
        rows = rows.with_columns(col(name).gather(source))
    return rows
