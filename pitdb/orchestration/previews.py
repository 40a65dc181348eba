"""What the Dagster UI shows of a table's rows."""

from typing import Any

import dagster as dg
import polars as pl

from pitdb.contract.table import Table
from pitdb.orchestration.markdown import as_markdown

_ROWS = 5
_COLUMNS = 10
_CHARACTERS = 60


def preview(table: Table, rows: pl.LazyFrame) -> dg.MetadataValue[Any]:
    """The first rows: their key, and as many other columns as fit a page."""
    columns = list(dict.fromkeys([*table.key, *table.schema]))[:_COLUMNS]
    first = rows.select(columns).head(_ROWS).collect()
    return as_markdown(first.with_columns(pl.col(pl.String).str.head(_CHARACTERS), pl.col(pl.Float64).round(4)))


def coverage(table: Table, rows: pl.LazyFrame) -> dict[str, Any]:
    """How many stocks an extract has, and the shares of its features and labels that are filled."""
    shares = {
        f"{role}s filled": pl.mean_horizontal(pl.col(names).count() / pl.len()).round(2)
        for role in ("feature", "label")
        if (names := [column.name for column in table.columns if column.role == role])
    }
    return rows.select(stocks=pl.n_unique(table.key[0]), **shares).collect().row(0, named=True)


def column_schema(table: Table) -> dg.TableSchema:
    return dg.TableSchema(
        [
            dg.TableColumn(
                column.name,
                str(table.schema[column.name].base_type()),
                column.description,
                dg.TableColumnConstraints(nullable=column.nullable),
            )
            for column in table.columns
        ]
    )
