"""The rows of one release, as stored or as they stood at an instant."""

import os
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from pitdb.contract.visibility import current_at
from pitdb.store.home import storage_at
from pitdb.store.releases import Release, Releases
from pitdb.store.storage import Storage


@dataclass(frozen=True)
class Stored:
    storage: Storage
    release: Release

    def history(self, name: str) -> pl.LazyFrame:
        return self.storage.scan([part.key for part in self.release.table(name).parts])

    def files(self, name: str) -> list[str]:
        return [self.storage.locate(part.key) for part in self.release.table(name).parts]

    def at(self, name: str, instant: datetime | None) -> pl.LazyFrame:
        """The rows as they stood at the instant, or every version if there is none."""
        rows = self.history(name)
        return rows if instant is None else current_at(rows, self.release.table(name).hindsight, instant)


def open_release(home: str | os.PathLike[str] | None, release: str | None) -> Stored:
    storage = storage_at(home)
    return Stored(storage, Releases(storage).get(release))
