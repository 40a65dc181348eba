"""What users bring under names of their own: tables, and the members of indexes."""

import re
from typing import Literal, NamedTuple

import polars as pl

from pitdb.clock.instants import INSTANT
from pitdb.contract.dataset import Dataset

ColumnType = Literal["number", "date", "boolean", "text"]

NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
SP500 = "sp500"
"""The index that vendors' lists fill."""
LAYOUT_SEPARATOR = "\x1f"


def index_name(written: str) -> str:
    """`sp500` for `S&P 500`."""
    return re.sub(r"[^a-z0-9_]", "", written.lower())


class CustomColumn(NamedTuple):
    name: str
    type: ColumnType

    @property
    def key(self) -> str:
        """What a later file is matched by, since a spreadsheet may change the case."""
        return self.name.casefold()


class CustomTable(NamedTuple):
    name: str
    by_stock: bool
    columns: tuple[CustomColumn, ...] = ()

    def widened(self, later: "CustomTable") -> "CustomTable":
        known = {column.key for column in self.columns}
        return self._replace(columns=(*self.columns, *(new for new in later.columns if new.key not in known)))


class Declarations(NamedTuple):
    tables: tuple[CustomTable, ...] = ()
    indexes: tuple[str, ...] = (SP500,)


CUSTOM_ROWS = Dataset(
    "custom_rows",
    columns={
        "date": pl.Date,
        "symbol": pl.String,  # or an id such as `cik:320193`; `*` in a table of dates alone
        "published_at": INSTANT,
        "rule": pl.String,
        # Files differ in their columns and a dataset cannot, so each row lists the keys of its own.
        "layout": pl.String,
        "cells": pl.List(pl.String),
    },
    key=("date", "symbol"),
    required=("published_at",),
    dated_by="date",
)
"""Each table has a member of this family."""

INDEX_RECORDS = Dataset(
    "index_records",
    columns={
        "index_name": pl.String,
        "symbol": pl.String,
        "date": pl.Date,
        "record": pl.String,  # spell, added, removed, or listed in a whole list of that day
        "left_on": pl.Date,  # a spell's first day out
        "complete_from": pl.Date,
        "complete_until": pl.Date,  # with `complete_from`, the days whose every change the file has
    },
    key=("symbol", "index_name", "date", "record"),
    looks_ahead=True,
    fold=None,
)
