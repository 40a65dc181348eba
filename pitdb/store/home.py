"""A home: one database's settings, archive, tables and releases."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pitdb.errors import PitdbError, UsageError
from pitdb.progress import progress
from pitdb.settings import Settings, read_settings, settings_as_toml
from pitdb.store.extras import needing
from pitdb.store.storage import BUCKET_SCHEME, LocalStorage, Storage

if TYPE_CHECKING:
    from pitdb.store.postgres.server import Server

HOME_VARIABLE = "PITDB_HOME"
POSTGRES_VARIABLE = "PITDB_POSTGRES_URL"
SETTINGS_FILE = "pitdb.toml"
_WAITING = "Waiting for another build to finish"


class Home:
    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        if sys.platform == "win32":
            raise PitdbError(
                "pitdb runs on Linux, macOS or WSL: Windows cannot flush a folder, so a crash could lose data."
            )
        given = Path(path or os.environ.get(HOME_VARIABLE) or "~/.pitdb")
        if given.parts[:1] == ("s3:",):
            raise UsageError(f'A home is a folder. To use a bucket, put storage = "s3://..." in its {SETTINGS_FILE}.')
        self.path = given.expanduser().resolve()
        self.settings = read_settings(self.path / SETTINGS_FILE)

    @cached_property
    def storage(self) -> Storage:
        return _bucket(self.settings.storage) if self.settings.storage else LocalStorage(self.path)

    @cached_property
    def postgres(self) -> "Server | None":
        """The team's server, if there is one."""
        if not (url := os.environ.get(POSTGRES_VARIABLE)):
            return None
        with needing("team", POSTGRES_VARIABLE):
            from pitdb.store.postgres.server import Server
        return Server(url)

    def save_settings(self, settings: Settings) -> None:
        LocalStorage(self.path).put(SETTINGS_FILE, settings_as_toml(settings))
        self.settings = settings

    @contextmanager
    def build_lock(self, *, wait: bool = True) -> Iterator[None]:
        """Waits until no one else builds or promotes here. The holder may take it again; readers never do.

        Without `wait`, it raises TimeoutError instead, and leaves the team's server alone.
        """
        from filelock import FileLock, Timeout

        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / "build.lock", is_singleton=True)
        with ExitStack() as held:
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                if not wait:
                    raise
                progress.warning(_WAITING)
                held.enter_context(lock.acquire())
            if wait and self.postgres and lock.lock_counter == 1:
                held.enter_context(self.postgres.lock("build", waiting=_WAITING))
            yield


def storage_at(place: str | os.PathLike[str] | None) -> Storage:
    """Of a home, or of a bucket's URL: reading a release needs no settings."""
    return _bucket(place) if isinstance(place, str) and place.startswith(BUCKET_SCHEME) else Home(place).storage


def _bucket(url: str) -> Storage:
    with needing("team", "A bucket"):
        from pitdb.store.bucket import BucketStorage
    return BucketStorage(url)
