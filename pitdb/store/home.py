"""A home: one database's settings, archive, tables and releases."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from pitdb.settings import Settings, read_settings, settings_as_toml
from pitdb.store.storage import LocalStorage, Storage

HOME_VARIABLE = "PITDB_HOME"
SETTINGS_FILE = "pitdb.toml"


class Home:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(path or os.environ.get(HOME_VARIABLE) or "~/.pitdb").expanduser().resolve()
        self.settings = read_settings(self.path / SETTINGS_FILE)

    @cached_property
    def storage(self) -> Storage:
        return LocalStorage(self.path)

    def save_settings(self, settings: Settings) -> None:
        LocalStorage(self.path).put(SETTINGS_FILE, settings_as_toml(settings))
        self.settings = settings

    @contextmanager
    def build_lock(self) -> Iterator[None]:
        """Waits until no one else builds or promotes here. The holder may take it again; readers never do."""
        from filelock import FileLock

        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / "build.lock", is_singleton=True):
            yield
