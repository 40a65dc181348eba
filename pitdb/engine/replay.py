"""The replay proof: a step is run again with everything after a cutoff erased, and must give the same rows."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

import polars as pl

from pitdb.clock.instants import NEW_YORK
from pitdb.contract.dataset import row_key
from pitdb.contract.table import Table
from pitdb.contract.visibility import as_stored_at
from pitdb.engine.batches import Batch
from pitdb.engine.checks import REPLAY_CHECK, SAMPLE_ROWS, Violation
from pitdb.engine.differences import differences
from pitdb.engine.running import in_year, rows_of, run_step
from pitdb.engine.workspace import Workspace
from pitdb.identity.contracts import SYMBOL_HISTORY

_MOST_COLUMNS_NAMED = 8


def replay(batch: Batch, stored: Mapping[Table, pl.DataFrame], cutoffs: Iterable[datetime]) -> list[Violation]:
    """The violations at the first cutoff that has any."""
    workspace, year = batch.views.workspace, batch.views.year
    for cutoff in cutoffs:
        results = run_step(batch.views.step, batch.inputs(cutoff))
        violations = []
        for table, rows in stored.items():
            replayed = in_year(table, rows_of(table, results[table]), year)
            then = (as_stored_at(side.lazy(), table.hindsight, cutoff).collect() for side in (rows, replayed))
            if (cells := differences(table, *then)).height:
                detail = _describe(workspace, table, cells, cutoff)
                violations.append(Violation(table, REPLAY_CHECK, year, detail, cells.head(SAMPLE_ROWS)))
        if violations:
            return violations
    return []


def _describe(workspace: Workspace, table: Table, cells: pl.DataFrame, cutoff: datetime) -> str:
    first = cells.with_columns(row_key(table.key or tuple(table.schema))).row(0, named=True)
    columns = cells["column"].unique(maintain_order=True)
    named = ", ".join(columns.head(_MOST_COLUMNS_NAMED)) + (", ..." if len(columns) > _MOST_COLUMNS_NAMED else "")
    return (
        f"{first['column']} of {first['row_key']}{_symbol_of(workspace, first.get('security_id'))} is "
        f"{first['stored']}, but {first['replayed']} with everything after "
        f"{cutoff.astimezone(ZoneInfo(NEW_YORK)):%Y-%m-%d %H:%M:%S} New York erased. "
        f"Differences: {cells.height:,}, in {named}."
    )


def _symbol_of(workspace: Workspace, security_id: int | None) -> str:
    spans = workspace.dev.scan(SYMBOL_HISTORY).filter(pl.col("security_id").eq_missing(security_id)).collect()
    return f" ({spans.sort('start_date')['symbol'][-1]})" if spans.height else ""
