"""Calls a step, and takes a table's rows from what it returns."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from pitdb.contract.load import Load
from pitdb.contract.ordering import in_order
from pitdb.contract.step import Books, Inputs, Result, Step
from pitdb.contract.table import Table
from pitdb.contract.years import UNDATED, partition_year

_SHORT_KEY = 2


def run_step(step: Step, inputs: Inputs) -> dict[Table | Books, Result]:
    result = step.build(replace(inputs, tables=tuple(table.name for table in step.tables)))
    return dict(result) if isinstance(result, Mapping) else {step.tables[0]: result}


def rows_of(table: Table, result: Result, year: int) -> pl.DataFrame:
    """The table's columns for that year, in the order of its key."""
    rows = (result.rows if isinstance(result, Load) else result).lazy().select(table.schema.names())
    if year != UNDATED:
        rows = rows.filter(year_of(table) == year)
    key = table.key or tuple(table.schema)
    return in_order(rows.collect(), *key) if len(key) > _SHORT_KEY else rows.sort(key, maintain_order=True).collect()


def year_of(table: Table) -> pl.Expr:
    assert table.dated_by, f"{table.name} is built by year, so it needs dated_by"
    return partition_year(table.dated_by, table.schema[table.dated_by])
