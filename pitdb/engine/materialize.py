"""Builds what changed of one step: compute, check, and only then write."""

from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import datetime

import msgspec
import polars as pl

from pitdb.contract.load import Load
from pitdb.contract.step import Step, System
from pitdb.engine import accounting
from pitdb.engine.batches import Batch, batched
from pitdb.engine.checks import REPLAY_CHECK, Violation, check_counts, check_rows, check_years, replayed_tables
from pitdb.engine.cutoffs import choose_cutoffs, cutoffs_for, share_out, spread
from pitdb.engine.damage import Damage, find_damage
from pitdb.engine.dev import LOG, Built
from pitdb.engine.raw_files import with_raw_files
from pitdb.engine.replay import replay
from pitdb.engine.running import by_year, in_year, rows_of, run_step
from pitdb.engine.splice import Shelf, splice
from pitdb.engine.views import Views
from pitdb.engine.workspace import Workspace
from pitdb.errors import DamagedCache
from pitdb.parallel import STREAMS_AT_ONCE, MemoryBudget, in_threads
from pitdb.progress import STAGE, progress
from pitdb.store.ledger import append_to_ledger
from pitdb.store.parts import announce_damage


@dataclass
class Outcome:
    """What ran. It is empty if the inputs' changes were none that the step sees."""

    years: list[int] = field(default_factory=list)
    """Those that were computed and saved."""
    changed_years: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    """For each table, those whose file is new."""
    checked_rows: list[tuple[str, int, int]] = field(default_factory=list)
    """A table's name, a year, and how many of its rows were checked."""
    cutoffs: list[datetime] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)


def materialize(
    workspace: Workspace, step: Step, among: Container[int] | None = None, *, afresh: bool = False
) -> Outcome:
    """Builds the stale years, or `afresh` all years. One that fails a check keeps its old files, and so stays stale.

    The replay proof sees only a sample, so when it fails, every year does. Damaged inputs are made again first.
    """
    try:
        return _materialize(workspace, step, among, afresh=afresh)
    except DamagedCache:
        damage = find_damage(workspace)
        remake(workspace, damage, workspace.catalog.needed_for(workspace.catalog.upstream_of(step)))
        return _materialize(workspace, step, among, afresh=afresh or step in damage.years)


def remake(workspace: Workspace, damage: Damage, steps: Container[Step]) -> None:
    """Makes the damaged sources again, and the damaged years of those steps, on inputs that are up to date."""
    announce_damage(damage.files)
    for key in damage.files:  # Those of other steps are then missed, by the step or by the promotion.
        workspace.storage.delete(key)
    for source in damage.sources:
        workspace.parse(source, afresh=True)
    workspace.reload()
    for step in workspace.catalog.needed_for(step for step in damage.years if step in steps):
        if step in damage.years:
            _materialize(workspace, step, damage.years[step], afresh=True)
        _materialize(workspace, step, None, afresh=False)


def _materialize(workspace: Workspace, step: Step, among: Container[int] | None, *, afresh: bool) -> Outcome:
    built, wanted = dict(workspace.dev.built(step)), workspace.years(step)
    stale = sorted({*wanted, *built}) if afresh else workspace.stale_years(step)
    stale = [year for year in stale if among is None or year in among]
    due: dict[int, tuple[Views, pl.Series | None]] = {}
    for year in stale:
        if year not in wanted:
            del built[year]
            continue
        views = Views(workspace, workspace.as_configured(step), year)
        changed = views.changed_since(built[year]) if year in built and not afresh else None
        if changed is None or len(changed):
            due[year] = views, changed
        else:
            built[year] = msgspec.structs.replace(built[year], recipe=workspace.recipe(step, year))
    if due:
        steps = workspace.catalog.steps
        place = f"{steps.index(step) + 1} of {len(steps)}" if step in steps else "1 of 1"
        progress.info("Building %s (%s)", step.tables[0].name, place, extra={STAGE: "Building the tables"})
    run = _Run(workspace, step, list(due))
    results = in_threads(lambda pair: run.build_year(*pair), list(due.values()), run.years_at_once)
    for year, result in zip(due, results, strict=True):
        if result:
            built[year] = result
            run.outcome.years.append(year)
    if any(violation.check == REPLAY_CHECK for violation in run.outcome.violations):
        run.outcome.years.clear()
    elif stale:
        workspace.dev.save(step, built)
    run.outcome.violations.sort(key=lambda violation: violation.year)
    return run.outcome


class _Run:
    def __init__(self, workspace: Workspace, step: Step, years: list[int]) -> None:
        self._workspace, self._step, self._settings = workspace, step, workspace.home.settings
        self._cutoffs_by_year = share_out(years, self._settings.replay_cutoffs)
        self._budget = MemoryBudget(self._settings.working_bytes)
        # A year that goes by entity is streamed into batches, and those are what fills the cores.
        self.years_at_once = max(1, min(len(years), STREAMS_AT_ONCE if step.by else pl.thread_pool_size()))
        self._shelf_bytes = self._settings.working_bytes // 4 // self.years_at_once
        self._brought_in: dict[tuple[str, int], int] = {}
        self.outcome = Outcome()

    def build_year(self, views: Views, entities: pl.Series | None) -> Built | None:
        workspace, year = self._workspace, views.year
        old = built.parts if (built := workspace.dev.built(self._step).get(year)) else {}
        with Shelf[tuple[str, int]](self._shelf_bytes) as shelf:
            with batched(views, entities, self._shelf_bytes) as batches:
                cutoffs = self._cutoffs(views, len(batches), is_whole=entities is None)
                if not all(in_threads(lambda at: self._call(batches[at], at, cutoffs[at], shelf), range(len(batches)))):
                    return None
            names = [*(table.name for table in self._step.tables), LOG]
            parts = {name: splice(workspace, name, shelf, old.get(name, ()), entities) for name in names}
        for name in names:
            self.outcome.changed_years[name] |= {part.year for part in set(parts[name]) ^ set(old.get(name, ()))}
        brought_in = {table: self._brought_in.get((table.name, year), 0) for table in self._step.loads}
        counts = {table.name: accounting.totals(views, table, parts, extra) for table, extra in brought_in.items()}
        horizon = None if self._step.horizon is None else views.horizon
        return Built(workspace.recipe(self._step, year), parts, counts, horizon)

    def _cutoffs(self, views: Views, batches: int, *, is_whole: bool) -> Counter[int]:
        """How many cutoffs each batch of the year is replayed at."""
        if self._step.yearly or not self._step.by:
            return spread(self._cutoffs_by_year[views.year], batches)
        years = len(views.workspace.rows_by_file(self._step.uses[0], views.year)) if is_whole else 0
        return spread(cutoffs_for(max(years, batches), self._settings.replay_cutoffs), batches)

    def _call(self, batch: Batch, place: int, cutoffs: int, shelf: Shelf[tuple[str, int]]) -> bool:
        """Whether the batch passed its checks, and so went on the shelf."""
        step, year = batch.views.step, batch.views.year
        with self._budget.holding(batch.size):
            results = run_step(step, inputs := batch.inputs())
            returned = {table: rows_of(table, results[table]) for table in step.tables}
            rows = {table: in_year(table, returned[table], year) for table in step.tables}
            loads = {table: load for table in step.loads if isinstance(load := results[table], Load)}
            assert loads.keys() == step.loads.keys(), f"{step.name} must return a Load for each table that it loads"
            violations = []
            for table in step.tables:
                violations += check_rows(table, rows[table], year)
                violations += check_years(table, returned[table], year, self._workspace.years(self._step))
                self.outcome.checked_rows.append((table.name, year, rows[table].height))
            for table, load in loads.items():
                violations += check_counts(table, accounting.counts(inputs[step.loads[table]], load, rows[table]), year)
                self._brought_in[table.name, year] = load.brought_in
            violations = [with_raw_files(self._workspace, violation, inputs) for violation in violations]
            if cutoffs and not violations and (derived := {table: rows[table] for table in replayed_tables(step)}):
                self.outcome.cutoffs += (chosen := choose_cutoffs(derived.values(), year + place, cutoffs))
                violations = replay(batch, derived, chosen)
            if violations:
                self.outcome.violations += violations
                return False
            if isinstance(minted := results.get(System.ID_LEDGER), pl.DataFrame):
                append_to_ledger(self._workspace.storage, minted)
            for table in step.tables:
                for own_year, piece in by_year(table, rows[table], year):
                    shelf.put((table.name, own_year), place, piece)
            if (log := accounting.log_of(loads, step.by)).height:
                shelf.put((LOG, year), place, log)
            return True
