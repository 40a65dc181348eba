"""What a dev build must pass to become a release. Each gate yields its objections."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from pitdb.contract.years import UNDATED
from pitdb.engine.catalog import built_in
from pitdb.engine.mending import despite_damage
from pitdb.engine.workspace import Workspace
from pitdb.release.known_figures import wrong_figures
from pitdb.store.releases import Release, ReleasedTable

# Corrections and merged ids remove a few rows as a matter of course.
_EXPECTED_LOSS_SHARE = 0.02
_EXPECTED_LOSS_ROWS = 5
# An upgrade can correct many, such as trades that were booked once for each owner.
_UPGRADE_LOSS_SHARE = 0.5


@dataclass(frozen=True)
class Candidate:
    workspace: Workspace
    tables: dict[str, ReleasedTable]
    current: Release | None
    allow_shrink: bool
    given_up: Mapping[str, Mapping[int, int]] = field(default_factory=dict)
    """For each table and year, the rows that withdrawals account for."""


def nothing_is_stale(candidate: Candidate) -> Iterator[str]:
    if waiting := candidate.workspace.parsed.unparsed:
        yield f"raw files of {', '.join(sorted({segment.source for segment in waiting}))} are not parsed yet"
    for step, years in candidate.workspace.stale().items():
        when = "" if years == [UNDATED] else f" in {', '.join(map(str, years))}"
        yield f"{step.tables[0].name} is stale{when}"


def nothing_shrank(candidate: Candidate) -> Iterator[str]:
    if candidate.current is None or candidate.allow_shrink:
        return
    declared = candidate.workspace.catalog.released_tables
    is_upgrade = built_in().released_tables.keys() - candidate.current.tables.keys()
    share = _UPGRADE_LOSS_SHARE if is_upgrade else _EXPECTED_LOSS_SHARE
    for name, table in candidate.tables.items():
        if declared[name].may_shrink or (before := candidate.current.tables.get(name)) is None:
            continue
        given_up = candidate.given_up.get(name, {})
        if before.rows > sum(given_up.values()) and not table.rows:
            yield f"{name} had {before.rows:,} rows and became empty (--allow-shrink accepts that)"
            continue
        old, new = ({part.year: part.rows for part in side.parts} for side in (before, table))
        if UNDATED in old.keys() | new.keys():
            old, new, given_up = {UNDATED: before.rows}, {UNDATED: table.rows}, {UNDATED: sum(given_up.values())}
        for year, rows in old.items():
            if rows - given_up.get(year, 0) - new.get(year, 0) > max(_EXPECTED_LOSS_ROWS, rows * share):
                had = f"{name} had {rows:,} rows{f' in {year}' if year else ''}"
                yield f"{had} and shrank to {new.get(year, 0):,} rows (--allow-shrink accepts that)"


def known_figures_hold(candidate: Candidate) -> Iterator[str]:
    workspace = candidate.workspace
    return iter(despite_damage(workspace, lambda: list(wrong_figures(workspace.dev))))


GATES: tuple[Callable[[Candidate], Iterable[str]], ...] = (nothing_is_stale, nothing_shrank, known_figures_hold)
