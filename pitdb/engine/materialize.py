"""Builds the stale years of one step: compute, check, and only then write."""

from collections.abc import Container
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import polars as pl

from pitdb.contract.dataset import LOG_SCHEMA
from pitdb.contract.load import Load
from pitdb.contract.step import Books, Step
from pitdb.contract.table import Table
from pitdb.contract.years import UNDATED
from pitdb.engine.checks import REPLAY_CHECK, Violation, check_counts, check_rows, replayed_tables
from pitdb.engine.cutoffs import choose_cutoffs, share_out
from pitdb.engine.dev import Built, Counts
from pitdb.engine.replay import replay
from pitdb.engine.running import rows_of, run_step, year_of
from pitdb.engine.workspace import Workspace
from pitdb.limits import THREADS
from pitdb.progress import progress
from pitdb.store.ledger import append_to_ledger
from pitdb.store.parts import Part, write_part
from pitdb.store.storage import Storage

TABLES = "tables"


@dataclass
class Outcome:
    years: list[int] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)


def materialize(workspace: Workspace, step: Step, among: Container[int] | None = None) -> Outcome:
    """A year that fails a check keeps its old files, and so stays stale.

    The replay proof sees only a sample of the years, so when it fails, all of them do.
    """
    stale = [year for year in workspace.stale_years(step) if among is None or year in among]
    if not stale:
        return Outcome()
    progress.info("Building %s", ", ".join(table.name for table in step.tables))
    wanted = set(workspace.years(step))
    built = {year: each for year, each in workspace.dev.built(step).items() if year in wanted or year not in stale}
    due, outcome = [year for year in stale if year in wanted], Outcome()
    cutoffs = share_out(due, workspace.home.settings.replay_cutoffs)
    with ThreadPoolExecutor(THREADS) as pool:
        results = pool.map(lambda year: _build_year(workspace, step, year, cutoffs[year]), due)
        for year, result in zip(due, results, strict=True):
            if isinstance(result, Built):
                built[year] = result
                outcome.years.append(year)
            else:
                outcome.violations += result
    if any(each.check == REPLAY_CHECK for each in outcome.violations):
        return Outcome(violations=outcome.violations)
    workspace.dev.save(step, built)
    return outcome


def _build_year(workspace: Workspace, step: Step, year: int, cutoffs: int) -> Built | list[Violation]:
    step = workspace.as_configured(step)
    inputs = workspace.inputs(step, year)
    results = run_step(step, inputs)
    own_year = UNDATED if step.refiles else year
    rows = {table: rows_of(table, results[table], own_year) for table in step.tables}
    violations = [each for table in step.tables for each in check_rows(table, rows[table], year)]
    counts, logs = {}, [LOG_SCHEMA.to_frame()]
    for table, dataset in step.loads.items():
        load = results[table]
        assert isinstance(load, Load), f"{step.name} must return a Load for {table.name}"
        logs += (each.with_columns(table_name=pl.lit(table.name)).select(LOG_SCHEMA.names()) for each in load.rejected)
        parsed = inputs[dataset].select(pl.len()).collect().item() + load.brought_in
        counts[table.name] = Counts(parsed, rows[table].height, load.duplicates, sum(map(len, load.rejected)))
        violations += check_counts(table, counts[table.name], year)
    if cutoffs and not violations and (derived := {table: rows[table] for table in replayed_tables(step)}):
        violations = replay(workspace, step, year, derived, choose_cutoffs(derived.values(), year, cutoffs))
    if violations:
        return violations
    storage, log = workspace.storage, pl.concat(logs)
    if isinstance(minted := results.get(Books.ID_LEDGER), pl.DataFrame):
        append_to_ledger(storage, minted)
    return Built(
        workspace.fingerprint(step, year),
        {table.name: _write(storage, table, each, own_year) for table, each in rows.items()},
        counts,
        write_part(storage, f"{TABLES}/_log", log.sort(pl.all()), year) if log.height else None,
    )


def _write(storage: Storage, table: Table, rows: pl.DataFrame, year: int) -> list[Part]:
    folder = f"{TABLES}/{table.name}"
    if year != UNDATED or table.dated_by is None:
        return [write_part(storage, folder, rows, year)] if rows.height else []
    by_year = rows.with_columns(_year=year_of(table)).partition_by("_year", as_dict=True, include_key=False)
    return [write_part(storage, folder, each, its_year) for (its_year,), each in sorted(by_year.items())]
