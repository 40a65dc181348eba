"""The factor inputs that come from a user's own tables and indexes: `ranks_score`, `ranks_date`, `in_sp500`."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import Self

import polars as pl
from polars import col

from pitdb.contract.columns import AVAILABILITY, PROVENANCE, SUPERSEDED_AT
from pitdb.contract.ordering import join_latest, latest_periods
from pitdb.contract.step import Inputs, OwnData, Use
from pitdb.contract.table import Table
from pitdb.research.panel.factor import YEARS_OF_HISTORY
from pitdb.research.panel.months import EXPIRY_MONTHS, STOCK_MONTH, last_session, months_after
from pitdb.tables.index_members import INDEX_MEMBERS
from pitdb.tabular import snake_case

_BOOKKEEPING = {"security_id", *(column.name for column in (*AVAILABILITY, SUPERSEDED_AT, *PROVENANCE))}
_YEARS_READ = YEARS_OF_HISTORY + 2


def input_name(table: str, column: str) -> str:
    return f"{table}_{snake_case(column)}"


@dataclass(frozen=True)
class OwnInputs:
    columns: dict[str, tuple[Table, str]]
    """From an input's name to its table and column."""
    indexes: dict[str, str]

    @classmethod
    def of(cls, own: OwnData) -> Self:
        named = ((table, name) for table in own.tables for name in table.schema if name not in _BOOKKEEPING)
        columns = {input_name(table.name, name): (table, name) for table, name in reversed(list(named))}
        return cls(columns, {f"in_{index}": index for index in own.indexes})

    @property
    def names(self) -> set[str]:
        return {*self.columns, *self.indexes}

    def among(self, names: Collection[str]) -> Self:
        return replace(
            self,
            columns={name: source for name, source in self.columns.items() if name in names},
            indexes={name: index for name, index in self.indexes.items() if name in names},
        )

    def uses(self) -> Iterator[Use]:
        for table, columns in self._by_table().items():
            yield Use(
                table,
                back=_YEARS_READ,
                known_by_then=True,
                columns=tuple(dict.fromkeys([*table.key, *columns.values()])),
            )
        if self.indexes:
            yield Use(INDEX_MEMBERS, known_by_then=True)

    def added_to(self, rows: pl.LazyFrame, inputs: Inputs) -> pl.LazyFrame:
        months = rows.select(*STOCK_MONTH, "cutoff_at").drop_nulls()
        for table, columns in self._by_table().items():
            rows = rows.join(_latest_values(months, inputs[table], columns), on=STOCK_MONTH, how="left")
        for name, index in self.indexes.items():
            rows = rows.join(
                _membership(months, inputs[INDEX_MEMBERS].filter(index_name=index), name), on=STOCK_MONTH, how="left"
            )
        return rows

    def _by_table(self) -> dict[Table, dict[str, str]]:
        tables: dict[Table, dict[str, str]] = {}
        for name, (table, column) in sorted(self.columns.items()):
            tables.setdefault(table, {})[name] = column
        return tables


def _latest_values(months: pl.LazyFrame, table: pl.LazyFrame, columns: dict[str, str]) -> pl.LazyFrame:
    """The latest row that was public at each cutoff, until it expires as a statement does."""
    by = ["security_id"] if "security_id" in table.collect_schema() else []
    changes = latest_periods(table.select(*by, "date", "available_at", **columns), by, "date")
    found = join_latest(months, changes, "cutoff_at", "available_at", by=by or None)
    return found.filter(months_after(col.date, EXPIRY_MONTHS) >= col.month_end).select(*STOCK_MONTH, *columns)


def _membership(months: pl.LazyFrame, spells: pl.LazyFrame, name: str) -> pl.LazyFrame:
    """Null in a month for which no member at all is known."""
    day = last_session(col.month_end)
    members = (
        months.select("month_end")
        .unique()
        .join(spells, how="cross")
        .filter(col.start_date <= day, (col.end_date >= day).fill_null(True))
        .select(*STOCK_MONTH, pl.lit(True).alias(name))
    )
    known = months.join(members, on="month_end", how="semi").join(members, on=STOCK_MONTH, how="left")
    return known.select(*STOCK_MONTH, col(name).fill_null(False))
