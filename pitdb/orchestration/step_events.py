"""Tells Dagster what a step did: an event for each file that was computed and each check that ran, and no other."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import dagster as dg
import polars as pl

from pitdb.contract.step import Step
from pitdb.contract.table import Table
from pitdb.contract.years import UNDATED
from pitdb.engine.checks import REPLAY_CHECK, Violation, checks_of
from pitdb.engine.materialize import Outcome
from pitdb.engine.workspace import Workspace
from pitdb.orchestration.extract_summary import extract_summary
from pitdb.orchestration.lineage import table_key
from pitdb.orchestration.markdown import as_markdown
from pitdb.orchestration.partitions import partition_of

_MOST_VIOLATIONS_NAMED = 5


def materializations(workspace: Workspace, step: Step, outcome: Outcome) -> Iterator[dg.AssetMaterialization]:
    for table in step.tables if outcome.years else ():
        metadata = table_metadata(workspace, table)
        if not step.is_partitioned:
            yield dg.AssetMaterialization(table_key(table), metadata=metadata)
            continue
        rows = rows_by_partition(workspace, table)
        years = outcome.years if step.yearly else outcome.changed_years[table.name]
        for key in sorted({partition_of(year) for year in years}):
            own = metadata | {"dagster/partition_row_count": rows[key]}
            yield dg.AssetMaterialization(table_key(table), partition=key, metadata=own)


def table_metadata(workspace: Workspace, table: Table) -> dict[str, Any]:
    summary = extract_summary(table, workspace.dev.scan(table)) if table.schema_name == "research" else {}
    return {"dagster/row_count": sum(part.rows for part in workspace.dev.parts(table)), **summary}


def rows_by_partition(workspace: Workspace, table: Table) -> Counter[str]:
    return sum((Counter({partition_of(part.year): part.rows}) for part in workspace.dev.parts(table)), Counter())


def check_results(step: Step, outcome: Outcome) -> Iterator[dg.AssetCheckResult]:
    for table in step.tables:
        checked = [(year, rows) for name, year, rows in outcome.checked_rows if name == table.name]
        ran = {"rows": sum(rows for _, rows in checked), "years": sorted({year for year, _ in checked} - {UNDATED})}
        for name in checks_of(step, table) if checked else ():
            if name == REPLAY_CHECK and not outcome.cutoffs:
                continue
            metadata: dict[str, Any] = dict(ran)
            if name == REPLAY_CHECK:
                metadata["cutoffs"] = [cutoff.isoformat() for cutoff in sorted(outcome.cutoffs)]
            if failed := [
                found for found in outcome.violations if (found.table.name, found.check) == (table.name, name)
            ]:
                metadata["failing years"] = sorted({violation.year for violation in failed} - {UNDATED})
                metadata["offending rows"] = as_markdown(failed[0].sample)
            yield dg.AssetCheckResult(
                passed=not failed,
                asset_key=table_key(table),
                check_name=name,
                description=str(failed[0]) if failed else None,
                metadata=metadata,
            )


def require_passed(violations: list[Violation]) -> None:
    if violations:
        with pl.Config(
            tbl_cols=-1, tbl_hide_dataframe_shape=True, tbl_hide_column_data_types=True, tbl_width_chars=200
        ):
            said = "\n".join([*map(str, violations[:_MOST_VIOLATIONS_NAMED]), str(violations[0].sample.head(5))])
        raise dg.Failure(said, allow_retries=False)
