"""A folder whose files are imported by themselves. Each is then moved aside, and never deleted."""

import time
from datetime import UTC, datetime
from pathlib import Path

from pitdb.ingest.importing import Imported, Wanted, files_in, import_files
from pitdb.store.home import Home

INBOX = "inbox"
_SECONDS_UNTOUCHED = 10  # A file that is younger may still be being copied.


def waiting_in_inbox(home: Home) -> list[Path]:
    paths = (each.path for each in files_in([Wanted(home.path / INBOX)]))
    return [path for path in paths if path.is_file() and time.time() - path.stat().st_mtime > _SECONDS_UNTOUCHED]


def import_inbox(home: Home) -> Imported:
    with home.build_lock():
        paths, batch = waiting_in_inbox(home), f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"
        imported = import_files(home, map(Wanted, paths))
        for path in paths:
            is_refused = any(f"{name}:".startswith(f"{path}:") for name, _ in imported.refused)
            folder = home.path / f"{INBOX}-{'refused' if is_refused else 'done'}" / batch
            target = folder / path.relative_to(home.path / INBOX)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.rename(target)
    return imported
