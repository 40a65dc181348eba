"""What became of a step's parsed rows: its counts, and its log of those that were rejected or overruled."""

from collections.abc import Mapping

import polars as pl

from pitdb.contract.dataset import LOG_SCHEMA
from pitdb.contract.load import Load
from pitdb.contract.step import Use
from pitdb.contract.table import Table
from pitdb.engine.dev import LOG, Counts
from pitdb.engine.views import Views
from pitdb.store.parts import Part


def counts(parsed: pl.LazyFrame, load: Load, loaded: pl.DataFrame) -> Counts:
    """The counts of one call, each taken on its own, so that they add up only if no row vanished."""
    rejected, overruled = sum(map(len, load.rejected)), sum(map(len, load.overruled))
    given = parsed.select(pl.len()).collect().item() + load.brought_in
    return Counts(given, loaded.height, load.duplicates, rejected, overruled)


def log_of(loads: Mapping[Table, Load], by: str | None) -> pl.DataFrame:
    """A row for each rejected row, and one without a reason that counts each entity's overruled rows."""
    pieces = [LOG_SCHEMA.to_frame().with_columns(overruled=pl.lit(None, pl.Int64))]
    for table, load in loads.items():
        tallies = [entities.alias("entity").value_counts(name="overruled") for entities in load.overruled]
        pieces += (piece.with_columns(table_name=pl.lit(table.name)) for piece in (*load.rejected, *tallies))
    log = pl.concat(pieces, how="diagonal_relaxed")
    if log.is_empty():
        return log
    return log.select(*([pl.col("entity").alias(by)] if by else []), *LOG_SCHEMA, "overruled").sort(pl.all())


def totals(views: Views, table: Table, parts: Mapping[str, list[Part]], brought_in: int) -> Counts:
    """The counts of a whole year, from its files. Each call has shown that the rest are duplicates."""
    parsed = sum(views.workspace.rows_by_file(Use(views.step.loads[table]), views.year).values()) + brought_in
    loaded, rejected, overruled = sum(part.rows for part in parts[table.name]), 0, 0
    if parts[LOG]:
        log = views.workspace.scan(part.key for part in parts[LOG]).filter(table_name=table.name)
        rejected, overruled = log.select(pl.count("reason"), pl.sum("overruled")).collect().row(0)
    return Counts(parsed, loaded, parsed - loaded - rejected - overruled, rejected, overruled)
