from pitdb.cli.options import HomeOption
from pitdb.store.extras import needing
from pitdb.store.home import Home


def command(home: HomeOption = None) -> None:
    """Parse and build for the team, as a Celery worker, until stopped. Needs PITDB_CELERY_URL.

    Example: pitdb worker --home ~/team
    """
    with needing("celery", "A worker"):
        from pitdb.orchestration.workers import work

    work(Home(home))
