"""Follows a cell's sources down to the raw archive, as indented lines."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import partial
from zoneinfo import ZoneInfo

import polars as pl

from pitdb.clock import calendar
from pitdb.clock.instants import NEW_YORK
from pitdb.contract.table import CUSTOM_SCHEMA
from pitdb.reader.explain.nulls import why_null
from pitdb.reader.explain.panel_tracer import panel_sources
from pitdb.reader.explain.source import Row, Source, Tracer, return_sources, same
from pitdb.reader.explain.tracers import TRACERS
from pitdb.reader.stored import Stored
from pitdb.research.panel.factor import Factor
from pitdb.research.panel.own_inputs import input_name
from pitdb.store.archive import object_key

_MAX_ROWS_LISTED = 6
_INDENT = "    "


class Explainer:
    def __init__(self, stored: Stored, factors: Iterable[Factor]) -> None:
        self._stored = stored
        self._factors = {factor.name: factor for factor in factors}
        self._tracers: dict[str, Tracer] = {**TRACERS, "factor_panel": partial(panel_sources, self._factors.values())}
        self._files: dict[str, None] = {}

    def cell(self, table: str, row: Row, column: str) -> Iterator[str]:
        described = self._stored.release.table(table)
        named = (name for name in described.key if row[name] is not None and name != "available_at")
        key = " ".join(f"{name}={row[name]}" for name in named)
        yield f"{table}.{column} = {_shown(row[column])}  ({key})"
        notes = []
        if known_at := row.get(described.hindsight.get(column, "")):
            notes.append(f"hindsight, known {_shown(known_at)}")
        elif "available_at" in row:
            notes.append(f"public {_shown(row['available_at'])} by the rule {row['available_rule']}")
        if replaced_at := row.get("superseded_at"):
            notes.append(f"superseded {_shown(replaced_at)}")
        notes += self._pointers([row["raw_sha256"]] if row.get("raw_sha256") else [])
        yield from [_INDENT + "; ".join(notes)] if notes else []
        seen = set()
        sources = list(self._tracers[table](row, column)) if table in self._tracers else []
        for source in [*sources, *(self._own_sources(row, column) if table == "factor_panel" else ())]:
            if (lines := tuple(self._source(source))) not in seen:
                seen.add(lines)
                yield from (_INDENT + line for line in lines)

    def null_causes(self, table: str, row: Row, column: str, at: datetime | None) -> Iterator[str]:
        if row[column] is None:
            yield from (
                f"{_INDENT}null because {cause}"
                for cause in why_null(self._stored, table, row, column, at, self._factors)
            )

    def raw_files(self) -> Iterator[str]:
        """A few lines on each raw file that `cell` has pointed to."""
        manifest = self._stored.history("manifest").filter(pl.col("sha256").is_in(list(self._files)))
        first_captures = manifest.sort("captured_at").unique("sha256", keep="first", maintain_order=True)
        for entry in first_captures.collect().iter_rows(named=True):
            yield f"sha256 {entry['sha256']}"
            yield f"{_INDENT}{entry['source']} {entry['endpoint']}, captured {_shown(entry['captured_at'])}"
            yield f"{_INDENT}from {entry['url'] or entry['name']}"
            yield f"{_INDENT}at {self._stored.storage.locate(object_key(entry['sha256']))}"

    def _own_sources(self, row: Row, column: str) -> Iterator[Source]:
        """The rows of the user's own tables and indexes that a factor reads."""
        inputs = self._factors[column].expression.meta.root_names() if column in self._factors else []
        for name, table in self._stored.release.tables.items():
            columns = [each.name for each in table.columns] if table.schema == CUSTOM_SCHEMA else []
            about = same(row, "security_id") if "security_id" in columns else pl.lit(True)
            yield from (
                Source(name, about, row["cutoff_at"], own, latest=True)
                for own in columns
                if input_name(name, own) in inputs
            )
        for index in (name.removeprefix("in_") for name in inputs if name.startswith("in_")):
            yield Source(
                "index_members",
                same(row, "security_id") & (pl.col("index_name") == index),
                row["cutoff_at"],
                "start_date",
            )

    def _source(self, source: Source) -> Iterator[str]:
        if source.table not in self._stored.release.tables:  # An older release.
            return
        described = self._stored.release.table(source.table)
        rows = self._stored.at(source.table, source.at).filter(source.rows).collect()
        period = described.dated_by or "available_at"
        if source.latest:
            rows = rows.filter(pl.col(period) == pl.col(period).max())
        if rows.height <= _MAX_ROWS_LISTED:
            for row in rows.iter_rows(named=True):
                yield from self.cell(source.table, row, source.column)
            return
        last = rows.sort("available_at").row(-1, named=True)
        span = f"{period} {_shown(rows[period].min())} to {_shown(rows[period].max())}"
        yield f"{source.table}.{source.column}: {rows.height:,} rows, {span}"
        notes = [f"the last was public {_shown(last['available_at'])} by the rule {last['available_rule']}"]
        yield _INDENT + "; ".join(notes + self._pointers(rows["raw_sha256"] if "raw_sha256" in rows.columns else []))
        if source.table == "daily_returns":
            stock = pl.col("security_id") == rows["security_id"][0]
            before, until = rows.select(calendar.trading_days_before(pl.min("date")), last=pl.max("date")).row(0)
            for origin in return_sources(stock, before, until, source.at):
                yield from (_INDENT + line for line in self._source(origin))

    def _pointers(self, checksums: Iterable[str]) -> list[str]:
        distinct = dict.fromkeys(checksums)
        self._files |= distinct
        return [f"raw {', '.join(checksum[:12] for checksum in distinct)}"] if distinct else []


def _shown(value: object) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(ZoneInfo(NEW_YORK)):%Y-%m-%d %H:%M:%S %Z}"
    return "null" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
