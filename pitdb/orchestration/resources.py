"""What assets are given to work with."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import dagster as dg

from pitdb.engine.workspace import Workspace
from pitdb.errors import PitdbError
from pitdb.orchestration.execution import is_worker
from pitdb.orchestration.liveness import alive
from pitdb.store.home import Home


class WorkspaceResource(dg.ConfigurableResource[Workspace]):
    """A home, locked for the length of the run: Dagster's own limits do not hold for runs from the command line."""

    home: str

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Workspace]:
        if is_worker():
            yield Workspace(_LockedByItsRun(self.home))
            return
        with alive(home := Home(self.home), _run_id(context)), home.build_lock():
            yield Workspace(home)


class _LockedByItsRun(Home):
    """A worker's home. The process that sent the step holds the build lock."""

    def build_lock(self) -> AbstractContextManager[None]:  # type: ignore[override]
        return nullcontext()


class HomeResource(dg.ConfigurableResource[Home]):
    """A home without its lock, for what only adds raw files or reads. Its settings are read anew each time."""

    path: str

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Home]:
        with alive(home := Home(self.path), _run_id(context)):
            yield home


def _run_id(context: dg.InitResourceContext) -> str | None:
    return context.run.run_id if context.run else None


@contextmanager
def explained() -> Iterator[None]:
    """Shows pitdb's own errors as failures with a description, which no retry would mend."""
    try:
        yield
    except PitdbError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
