"""Forgets what was parsed and built, so that the next build starts from `raw/`. Releases are untouched."""

from collections.abc import Iterable

from pitdb.engine.dev import DEV
from pitdb.ingest.cache import PARSED
from pitdb.store.home import Home
from pitdb.store.storage import Storage


def forget_build(home: Home) -> None:
    with home.build_lock():
        delete_all_but(home.storage, [DEV, PARSED], ())


def delete_all_but(storage: Storage, folders: Iterable[str], needed: Iterable[str]) -> None:
    doomed = {key for folder in folders for key in storage.keys(folder)}.difference(needed)
    # Lists go before the files that they name, so that a crash here leaves none dangling.
    for key in sorted(doomed, key=lambda key: not key.endswith(".json")):
        storage.delete(key)
