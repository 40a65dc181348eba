"""Forgets what was parsed and built, so that the next build starts from `raw/`. Releases are untouched."""

from pitdb.build.dev import DEV
from pitdb.build.parsed_index import PARSED
from pitdb.store.home import Home


def forget_build(home: Home) -> None:
    with home.build_lock():
        keys = [*home.storage.keys(DEV), *home.storage.keys(PARSED)]
        # Lists go before the files that they name, so that a crash here leaves none dangling.
        for key in sorted(keys, key=lambda key: not key.endswith(".json")):
            home.storage.delete(key)
