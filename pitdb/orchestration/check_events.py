"""Tells Dagster which checks ran, on what. A failure stands until its own years have been checked again."""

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
from pitdb.orchestration.lineage import table_key
from pitdb.orchestration.markdown import as_markdown

_FAILING_YEARS = "failing years"
_MOST_VIOLATIONS_NAMED = 5


def standing_failures(instance: dg.DagsterInstance, step: Step) -> dict[dg.AssetCheckKey, dg.AssetCheckEvaluation]:
    """The step's checks whose last result is a failure."""
    keys = [dg.AssetCheckKey(table_key(table), name) for table in step.tables for name in checks_of(step, table)]
    log = instance.event_log_storage
    latest: dict[dg.AssetCheckKey, Any] = dict(log.get_latest_asset_check_execution_by_key(keys))
    if planned := [key for key, record in latest.items() if record.status.value == "PLANNED"]:
        summaries = log.get_asset_check_summary_records(planned)
        latest |= {key: summary.last_completed_check_execution_record for key, summary in summaries.items()}
    return {key: record.evaluation for key, record in latest.items() if record and record.status.value == "FAILED"}


def failing_years(failure: dg.AssetCheckEvaluation) -> set[int]:
    listed: Any = failure.metadata.get(_FAILING_YEARS)
    return set(listed.value if listed else ()) or {UNDATED}


def evaluations(
    instance: dg.DagsterInstance, workspace: Workspace, step: Step, outcome: Outcome
) -> Iterator[dg.AssetCheckEvaluation]:
    """A result for each check that saw rows, or that failed before. Only a failure of this run is blocking."""
    wanted, configured = set(workspace.years(step)), workspace.as_configured(step)
    failures = standing_failures(instance, configured)
    for table in configured.tables:
        for name in checks_of(configured, table):
            key, ran = dg.AssetCheckKey(table_key(table), name), _what_ran(outcome, table, name)
            found = [violation for violation in outcome.violations if violation.table.name == table.name]
            found = [violation for violation in found if violation.check == name]
            earlier = failures.get(key)
            unmended = failing_years(earlier) & wanted - set(outcome.years) if earlier else set()
            if found:
                years = sorted(({violation.year for violation in found} | unmended) - {UNDATED})
                metadata = ran | {_FAILING_YEARS: years, "offending rows": as_markdown(found[0].sample)}
                yield _evaluation(key, metadata, failure=str(found[0]), blocking=True)
            elif earlier and unmended:
                metadata = {**earlier.metadata, _FAILING_YEARS: sorted(unmended - {UNDATED})}
                yield _evaluation(key, metadata, failure=earlier.description or "It failed in an earlier run.")
            elif earlier or ran["rows"]:
                yield _evaluation(key, ran)


def require_passed(violations: list[Violation]) -> None:
    if violations:
        with pl.Config(
            tbl_cols=-1, tbl_hide_dataframe_shape=True, tbl_hide_column_data_types=True, tbl_width_chars=200
        ):
            said = "\n".join([*map(str, violations[:_MOST_VIOLATIONS_NAMED]), str(violations[0].sample.head(5))])
        raise dg.Failure(said, allow_retries=False)


def _what_ran(outcome: Outcome, table: Table, check: str) -> dict[str, Any]:
    checked = [(year, rows) for name, year, rows in outcome.checked_rows if name == table.name]
    ran: dict[str, Any] = {}
    if check == REPLAY_CHECK:
        checked = checked if outcome.cutoffs else []
        ran["cutoffs"] = [cutoff.isoformat() for cutoff in sorted(outcome.cutoffs)]
    if years := sorted({year for year, _ in checked} - {UNDATED}):
        ran["years"] = years
    return {"rows": sum(rows for _, rows in checked), **ran}


def _evaluation(
    key: dg.AssetCheckKey, metadata: dict[str, Any], *, failure: str | None = None, blocking: bool = False
) -> dg.AssetCheckEvaluation:
    return dg.AssetCheckEvaluation(
        key.asset_key, key.name, not failure, metadata, description=failure, blocking=blocking
    )
