from pitdb.cli.console import showing_progress
from pitdb.cli.options import AllowShrinkOption, HomeOption
from pitdb.release.postgres_sync import mend
from pitdb.store.home import Home
from pitdb.store.releases import Releases


def command(allow_shrink: AllowShrinkOption = False, home: HomeOption = None) -> None:
    """Run the gates on the dev build, and make it the current release.

    Example: pitdb promote --allow-shrink
    """
    from pitdb.orchestration.runner import promote_dev

    database = Home(home)
    mend(database)
    with showing_progress():
        promote_dev(database, allow_shrink=allow_shrink)
    print(f"The current release is {Releases(database.storage).get().id}.")
