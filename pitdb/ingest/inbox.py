"""A folder whose files are imported by themselves. Each is parsed and then moved aside, and never deleted."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from pitdb.errors import UsageError
from pitdb.ingest.cache import ParseCache
from pitdb.ingest.import_list import capture_time, read_import_list
from pitdb.ingest.importing import Imported, Refused, Wanted, files_in, import_files
from pitdb.ingest.parse import parse_source
from pitdb.store.archive import Archive
from pitdb.store.home import Home

INBOX = "inbox"
REASON_SUFFIX = ".reason.txt"
_LIST_NAMES = ("import-list.csv", "import-list.tsv")
_SECONDS_UNTOUCHED = 10  # A file that is younger may still be being copied.
_FLAGS = ("symbol", "captured", "basis")
_HOW_TO_PASS_FLAGS = (
    "In the inbox a subfolder stands for a flag: for --basis raw, drop the file into inbox/basis=raw/. "
    "A file named import-list.csv can also give each file's path, symbol, captured and basis."
)

Parse = Callable[[Home, str], object]


def settled(modified_at: Mapping[Path, float]) -> list[Path]:
    """The files that are no longer being written. Those in the folder of an import list wait for each other."""
    young = [path for path, moment in modified_at.items() if time.time() - moment <= _SECONDS_UNTOUCHED]
    listed = [path.parent for path in modified_at if path.name in _LIST_NAMES]
    unready = [*young, *(folder for folder in listed if any(path.is_relative_to(folder) for path in young))]
    return [path for path in sorted(modified_at) if not any(map(path.is_relative_to, unready))]


def waiting_in_inbox(home: Home) -> list[Path]:
    paths = (wanted.path for wanted in files_in([Wanted(home.path / INBOX)]))
    return settled({path: path.stat().st_mtime for path in paths if path.is_file()})


def import_inbox(home: Home, parse: Parse = parse_source) -> Imported:
    """What became of the files of the home's inbox, which are now in `inbox-done/` or `inbox-refused/`."""
    with home.build_lock():
        paths, batch = waiting_in_inbox(home), batch_name()
        imported, reasons = import_dropped(home, home.path / INBOX, paths, parse)
        for path in paths:
            target = home.path / filed_as(path.relative_to(home.path / INBOX), batch, is_refused=path in reasons)
            target.parent.mkdir(parents=True, exist_ok=True)
            if path in reasons:
                target.with_name(target.name + REASON_SUFFIX).write_text(reasons[path])
            path.rename(target)
    return imported


def batch_name() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"


def filed_as(name: Path, batch: str, *, is_refused: bool) -> str:
    return f"{INBOX}-{'refused' if is_refused else 'done'}/{batch}/{name.as_posix()}"


def import_dropped(home: Home, inbox: Path, paths: list[Path], parse: Parse) -> tuple[Imported, dict[Path, str]]:
    """The import of the files, once they are parsed, and the reason for each that was refused."""
    wanted, misdescribed = _described(inbox, paths)
    imported, archive = import_files(home, wanted), Archive(home.storage)
    for source in sorted({segment.source for segment in ParseCache(home.storage, archive.segments()).unparsed}):
        parse(home, source)
    unreadable = imported.among(ParseCache(home.storage, archive.segments()).failures)
    imported.refused = list(dict.fromkeys([*misdescribed, *imported.refused, *unreadable]))
    return imported, _reasons(paths, imported.refused)


def _described(inbox: Path, paths: list[Path]) -> tuple[list[Wanted], list[Refused]]:
    """The files with the flags that their subfolders and import lists give, and those whose flags are wrong."""
    wanted: dict[Path, Wanted] = {}
    refused: list[Refused] = []
    for path in paths:
        try:
            wanted[path] = _flagged(path, path.parent.relative_to(inbox).parts)
        except UsageError as error:
            refused.append(Refused(str(path), str(error)))
    for listing in [path for path in wanted if path.name in _LIST_NAMES]:
        if (defaults := wanted.pop(listing, None)) is None:
            continue
        try:
            rows = read_import_list(listing, defaults)
        except UsageError as error:
            # Without their flags, the files beside it could load under a wrong date or basis.
            beside = [path for path in wanted if path.is_relative_to(listing.parent)]
            refused += (Refused(str(path), str(error)) for path in (listing, *beside))
            wanted = {path: file for path, file in wanted.items() if path not in beside}
            continue
        for row in rows:
            if not (named := [path for path in wanted if path.is_relative_to(row.path)]):
                refused.append(Refused(str(listing), f"it names {row.path.name}, which is not in the inbox"))
            for path in named:
                own = wanted[path]
                wanted[path] = Wanted(path, row.url, row.captured_at or own.captured_at, {**own.params, **row.params})
    return list(wanted.values()), refused


def _flagged(path: Path, folders: Iterable[str]) -> Wanted:
    flags = dict(folder.split("=", 1) for folder in folders if "=" in folder)
    for name in flags.keys() - _FLAGS:
        raise UsageError(f"a subfolder can give {', '.join(_FLAGS)}, but not {name!r}")
    if flags.get("basis", "raw") not in ("raw", "split", "total"):
        raise UsageError(f"the basis must be raw, split or total, not {flags['basis']!r}")
    return Wanted(path, None, capture_time(flags.pop("captured", None)), flags)


def _reasons(paths: list[Path], refused: list[Refused]) -> dict[Path, str]:
    lines: dict[Path, list[str]] = defaultdict(list)
    for name, cause in refused:
        for path in (path for path in paths if f"{name}:".startswith(f"{path}:")):  # A zip's member follows a colon.
            lines[path].append(f"Not loaded: {path.name}{name.removeprefix(str(path))}: {cause}")
    hints = {path: [_HOW_TO_PASS_FLAGS] if "pass " in " ".join(said) else [] for path, said in lines.items()}
    return {path: "\n".join([*said, *hints[path], ""]) for path, said in lines.items()}
