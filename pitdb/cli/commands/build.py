from pitdb.cli.building import build_and_report, require_raw_files
from pitdb.cli.options import AllowShrinkOption, HomeOption, NoPromoteOption
from pitdb.store.home import Home


def command(
    no_promote: NoPromoteOption = False, allow_shrink: AllowShrinkOption = False, home: HomeOption = None
) -> None:
    """Build what is stale and promote, with no import or crawl.

    Example: pitdb build --no-promote
    """
    require_raw_files(database := Home(home))
    build_and_report(database, promote=not no_promote, allow_shrink=allow_shrink)
