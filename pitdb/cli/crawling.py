"""What the commands that crawl have in common."""

import os
from collections.abc import Callable, Collection, Mapping
from datetime import datetime

from rich.progress import BarColumn, MofNCompleteColumn, Progress, Task, TaskID, TextColumn, TimeRemainingColumn
from rich.text import Text

from pitdb.cli.console import showing_progress, stderr
from pitdb.contract.table import Table
from pitdb.crawl.access import why_offline
from pitdb.crawl.crawler import Crawler, wall_clock
from pitdb.crawl.report import Report, Undone
from pitdb.engine.plan import steps_to_visit
from pitdb.engine.workspace import Workspace
from pitdb.errors import UsageError
from pitdb.progress import counted
from pitdb.store.home import Home


def require_initialised(home: Home) -> None:
    if reason := why_offline(home.settings):
        raise UsageError(reason)


def crawl_with_progress(
    home: Home,
    sources: Collection[str] = (),
    *,
    again: bool = False,
    keys: Mapping[str, str] = os.environ,
    clock: Callable[[], datetime] = wall_clock,
) -> Report:
    with showing_progress(), Crawler(home, sources, keys=keys, clock=clock, watch=_Bars()) as crawler:
        crawler.update(lambda tables: _build(home, tables), again=again)
        report = crawler.report()
    print(f"Fetched {counted(report.landed, 'file')}; {report.new_files:,} brought something new.")
    return report


def print_undone(undone: Collection[Undone]) -> None:
    print("Not done:" if undone else "Nothing was left undone.")
    for item in undone:
        print(f"  {item}")


def _build(home: Home, tables: Collection[Table]) -> None:
    workspace = Workspace(home)
    if workspace.segments and (workspace.parsed.unparsed or steps_to_visit(workspace, tables)):
        from pitdb.orchestration.runner import build  # Dagster takes seconds to load, so only when needed.

        build(home, promote=False, only=tables)


class _Rate(TextColumn):
    def render(self, task: Task) -> Text:
        return Text(f"{task.speed:.1f}/s" if task.speed else "")


class _Bars:
    """A bar for each provider, with its rate and the time left, for as long as there is something to count."""

    def __init__(self) -> None:
        columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), _Rate(""), TimeRemainingColumn())
        self._bars = Progress(*columns, console=stderr, transient=True, disable=not stderr.is_terminal)
        self._tasks: dict[str, TaskID] = {}

    def __call__(self, counts: Mapping[str, tuple[int, int]]) -> None:
        for name, (done, total) in counts.items():
            if name not in self._tasks:
                self._bars.start()
                self._tasks[name] = self._bars.add_task(name)
            self._bars.update(self._tasks[name], completed=done, total=total)
        if not counts:
            self._bars.stop()
            while self._tasks:
                self._bars.remove_task(self._tasks.popitem()[1])
