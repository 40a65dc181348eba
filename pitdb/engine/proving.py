"""The replay proof on request, against the files that were built."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from pitdb.contract.step import Step
from pitdb.contract.table import Table
from pitdb.engine import catalog
from pitdb.engine.checks import Violation, replayed_tables
from pitdb.engine.cutoffs import choose_cutoffs
from pitdb.engine.replay import replay
from pitdb.engine.workspace import Workspace
from pitdb.errors import PitdbError, UsageError, suggest


@dataclass
class Proof:
    tables: tuple[Table, ...]
    replays: int = 0
    violations: list[Violation] = field(default_factory=list)

    def verdict(self, table: Table) -> str:
        if any(each.table is table for each in self.violations):
            return "differs"
        return "same" if self.replays else "no rows"


def provable_steps(workspace: Workspace, names: Sequence[str]) -> list[Step]:
    """The steps that build the named tables, and the derived steps that feed them. With no names, all."""
    derived = {table.name: step for step in catalog.steps() for table in replayed_tables(step)}
    for name in sorted(set(names) - derived.keys()):
        raise UsageError(f"{name!r} is not a derived table.{suggest(name, derived)} Those are: {', '.join(derived)}.")
    if not workspace.segments:
        raise PitdbError(f"There is nothing to prove in {workspace.home.path}. Run `pitdb import` or `pitdb update`.")
    wanted = {derived[name] for name in names or derived}
    for step in reversed(catalog.steps()):
        if step in wanted:
            wanted.update(catalog.upstream_of(step))
    if workspace.parsed.unparsed or wanted & workspace.stale().keys():
        raise PitdbError("The tables are not up to date, so a replay would prove nothing. Run `pitdb rebuild` first.")
    return [step for step in catalog.steps() if step in wanted and replayed_tables(step)]


def prove(workspace: Workspace, step: Step, cutoffs: int | Sequence[datetime]) -> Proof:
    """Takes the cutoffs themselves, or how many to choose in each year. Stops at the first year that fails."""
    years, step = workspace.dev.built(step), workspace.as_configured(step)
    proof = Proof(replayed_tables(step))
    for year, built in years.items():
        stored = {table: workspace.dev.scan(table, built.parts[table.name]).collect() for table in proof.tables}
        chosen = choose_cutoffs(stored.values(), year, cutoffs) if isinstance(cutoffs, int) else cutoffs
        proof.replays += len(chosen)
        if violations := replay(workspace, step, year, stored, chosen):
            proof.violations = violations
            break
    return proof
