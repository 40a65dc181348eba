"""The replay proof on request, against the files that were built."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pitdb.contract.step import Step
from pitdb.contract.table import Table
from pitdb.engine.batches import batched
from pitdb.engine.checks import Violation, replayed_tables
from pitdb.engine.cutoffs import choose_cutoffs
from pitdb.engine.replay import replay
from pitdb.engine.views import Views
from pitdb.engine.workspace import Workspace
from pitdb.errors import PitdbError, UsageError, suggest


@dataclass
class Proof:
    tables: tuple[Table, ...]
    replays: int = 0
    violations: list[Violation] = field(default_factory=list)

    def verdict(self, table: Table) -> str:
        if any(violation.table is table for violation in self.violations):
            return "differs"
        return "same" if self.replays else "no rows"


def provable_steps(workspace: Workspace, names: Sequence[str]) -> list[Step]:
    """The steps that build the named tables, and the derived steps that feed them. With no names, all."""
    derived = {table.name: step for step in workspace.catalog.steps for table in replayed_tables(step)}
    for name in sorted(set(names) - derived.keys()):
        raise UsageError(f"{name!r} is not a derived table.{suggest(name, derived)} Those are: {', '.join(derived)}.")
    if not workspace.segments:
        raise PitdbError(f"There is nothing to prove in {workspace.home.path}. Run `pitdb import` or `pitdb update`.")
    wanted = set(workspace.catalog.needed_for(derived[name] for name in names or derived))
    if workspace.parsed.unparsed or wanted & workspace.stale().keys():
        raise PitdbError("The tables are not up to date, so a replay would prove nothing. Run `pitdb rebuild` first.")
    return [step for step in workspace.catalog.steps if step in wanted and replayed_tables(step)]


def prove(workspace: Workspace, step: Step, cutoffs: int | Sequence[datetime]) -> Proof:
    """The proof at those cutoffs, or at that many for each year. It stops at the first batch that fails."""
    years, step = workspace.dev.built(step), workspace.as_configured(step)
    proof = Proof(replayed_tables(step))
    for year, built in years.items():
        with batched(Views(workspace, step, year)) as batches:
            for place, batch in enumerate(batches):
                rows = {table: workspace.dev.scan(table, built.parts[table.name]) for table in proof.tables}
                stored = {table: batch.own(rows[table]).collect() for table in proof.tables}
                if isinstance(chosen := cutoffs, int):
                    files = len(built.parts[proof.tables[0].name]) if step.by else 1
                    chosen = choose_cutoffs(stored.values(), year + place, chosen * max(1, files // len(batches)))
                proof.replays += len(chosen)
                if violations := replay(batch, stored, chosen):
                    proof.violations = violations
                    return proof
    return proof
