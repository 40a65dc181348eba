"""Calls a step, and takes a table's rows from what it returns."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from pitdb.contract.load import Load
from pitdb.contract.ordering import in_order
from pitdb.contract.step import Inputs, Result, Step, System
from pitdb.contract.table import Table
from pitdb.contract.years import UNDATED, partition_year

_SHORT_KEY_COLUMNS = 2


def run_step(step: Step, inputs: Inputs) -> dict[Table | System, Result]:
    result = step.build(replace(inputs, tables=tuple(table.name for table in step.tables)))
    return dict(result) if isinstance(result, Mapping) else {step.tables[0]: result}


def rows_of(table: Table, result: Result) -> pl.DataFrame:
    """The table's columns of every row that the step returned."""
    return (result.rows if isinstance(result, Load) else result).lazy().select(table.schema.names()).collect()


def in_year(table: Table, rows: pl.DataFrame, year: int) -> pl.DataFrame:
    """The rows of that year, in the order of the table's key. Without one, by date and then by all else."""
    key = table.key or tuple(dict.fromkeys(filter(None, (table.dated_by, *table.schema))))
    rows = rows if year == UNDATED else rows.filter(year_of(table) == year)
    return in_order(rows, *key) if len(key) > _SHORT_KEY_COLUMNS else rows.sort(key, maintain_order=True)


def by_year(table: Table, rows: pl.DataFrame, year: int) -> list[tuple[int, pl.DataFrame]]:
    """The rows of one call, by the file that they belong in."""
    if year != UNDATED or table.dated_by is None:
        return [(year, rows)] if rows.height else []
    files = rows.with_columns(_year=year_of(table)).partition_by("_year", as_dict=True, include_key=False)
    return [(own_year, piece) for (own_year,), piece in files.items()]


def year_of(table: Table) -> pl.Expr:
    assert table.dated_by, f"{table.name} is built by year, so it needs dated_by"
    return partition_year(table.dated_by, table.schema[table.dated_by])
