"""Checks the raw archive against its manifest."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from pitdb.errors import DamagedArchive
from pitdb.store.archive import OBJECTS, Archive, object_key
from pitdb.store.storage import Storage


@dataclass
class Verification:
    matched: int = 0
    missing: list[str] = field(default_factory=list)
    mismatched: list[str] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)


def verify_archive(storage: Storage, track: Callable[[list[str]], Iterable[str]] = iter) -> Verification:
    archive, found = Archive(storage), Verification()
    listed: set[str] = set()
    for segment in archive.segments():
        try:
            listed |= {entry.sha256 for entry in archive.entries(segment)}
        except DamagedArchive:
            found.mismatched.append(segment.key)
    present = set(storage.keys(OBJECTS))
    found.unlisted = sorted(present - {object_key(sha256) for sha256 in listed})
    for sha256 in track(sorted(listed)):
        try:
            with archive.open(sha256):
                found.matched += 1
        except DamagedArchive:
            key = object_key(sha256)
            (found.mismatched if key in present else found.missing).append(key)
    return found
