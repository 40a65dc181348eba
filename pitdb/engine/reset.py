"""Forgets what was parsed and built, so that the next build starts from `raw/`. Releases are untouched."""

from pitdb.engine.dev import DEV
from pitdb.ingest.cache import PARSED
from pitdb.store.home import Home
from pitdb.store.storage import Storage


def forget_build(home: Home) -> None:
    with home.build_lock():
        delete_all(home.storage, [*home.storage.keys(DEV), *home.storage.keys(PARSED)])


def delete_all(storage: Storage, keys: list[str]) -> None:
    """Lists go before the files that they name, so that a crash here leaves none dangling."""
    for key in sorted(keys, key=lambda key: not key.endswith(".json")):
        storage.delete(key)
