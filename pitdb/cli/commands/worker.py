from pitdb.cli.options import HomeOption
from pitdb.store.extras import needing
from pitdb.store.home import Home


def command(home: HomeOption = None) -> None:
    """Parse and build for the team, as a Celery worker, until stopped.

    Example: PITDB_CELERY_URL=redis://queue.example:6379/0 pitdb worker
    """
    with needing("celery", "A worker"):
        from pitdb.orchestration.workers import work

    work(Home(home))
