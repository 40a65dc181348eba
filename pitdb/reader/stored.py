"""The rows of one release, as stored or as they stood at an instant."""

import os
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from pitdb.contract.visibility import SECURITY_HISTORIES, current_at, with_values_of_the_day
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
        if instant is None:
            return self.history(name)
        rows = current_at(self.history(name), self.release.table(name).hindsight, instant)
        for column, history in SECURITY_HISTORIES.items() if name.lower().removeprefix("public.") == "security" else ():
            if history in self.release.tables:
                rows = with_values_of_the_day(rows, self.at(history, instant), column)
        return rows


def open_release(home: str | os.PathLike[str] | None, release: str | None) -> Stored:
    storage = storage_at(home)
    return Stored(storage, Releases(storage).get(release))
