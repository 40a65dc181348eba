"""What assets are given to work with."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import dagster as dg

from pitdb.engine.workspace import Workspace
from pitdb.errors import PitdbError
from pitdb.orchestration.execution import is_worker
from pitdb.store.home import Home


class WorkspaceResource(dg.ConfigurableResource[Workspace]):
    """A home, locked for the length of the run: Dagster's own limits do not hold for runs from the command line."""

    home: str

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Workspace]:
        home = Home(self.home)
        with nullcontext() if is_worker() else home.build_lock():  # For a worker, its run holds the lock.
            yield Workspace(home)


class HomeResource(dg.ConfigurableResource[Home]):
    """A home without its lock, for what only adds raw files or reads. Its settings are read anew each time."""

    path: str

    def create_resource(self, context: dg.InitResourceContext) -> Home:
        return Home(self.path)


@contextmanager
def explained() -> Iterator[None]:
    """Shows pitdb's own errors as failures with a description, which no retry would mend."""
    try:
        yield
    except PitdbError as error:
        raise dg.Failure(str(error), allow_retries=False) from None
