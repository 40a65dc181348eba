"""Finds stored files that are missing, or are not what their checksums say."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from pitdb.errors import DamagedArchive
from pitdb.store.archive import FORMAT_KEY, Archive, Segment, object_key
from pitdb.store.ledger import absent_pages, ledger_pages, page_is_sound
from pitdb.store.parts import Part
from pitdb.store.releases import Release
from pitdb.store.storage import RAW, Storage

_MOST_FILES_NAMED = 5


@dataclass
class Verification:
    matched: int = 0
    missing: list[str] = field(default_factory=list)
    mismatched: list[str] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)

    @property
    def damaged(self) -> list[str]:
        """An unlisted file is no damage: a killed import leaves some, and no build reads them."""
        return [*self.missing, *self.mismatched]

    def require_sound(self, what: str, advice: str) -> None:
        faults = [f"missing: {key}" for key in self.missing] + [f"mismatched: {key}" for key in self.mismatched]
        if faults:
            more = [f"and {len(faults) - _MOST_FILES_NAMED:,} more"] if len(faults) > _MOST_FILES_NAMED else []
            named = "\n  ".join([f"{what} is damaged:", *faults[:_MOST_FILES_NAMED], *more])
            raise DamagedArchive(f"{named}\n{advice}")


def verify_archive(
    storage: Storage, release: Release | None, bodies: Callable[[list[str]], Iterable[str]] = iter
) -> Verification:
    """`bodies` chooses, among the bodies that are there, those to read. The release knows what must be there."""
    archive, found = Archive(storage), Verification()
    # The manifest is listed first: a crawl that runs meanwhile stores a body before its entry.
    segments, pages, present = archive.segments(), ledger_pages(storage), set(storage.keys(RAW))
    listed: dict[str, str] = {}
    for segment in segments:
        try:
            listed |= {object_key(sha256): sha256 for sha256 in archive.checksums(segment)}
        except DamagedArchive:
            found.mismatched.append(segment.key)
    found.mismatched += [page for page in pages if not page_is_sound(storage, page)]
    expected = {*listed, *(release.segments + release.ledger_pages if release else ())}
    found.missing = sorted(expected - present) or absent_pages(pages)
    found.unlisted = sorted(present.difference(listed, pages, (segment.key for segment in segments), [FORMAT_KEY]))
    for key in bodies(sorted(listed.keys() & present)):
        if archive.is_sound(listed[key]):
            found.matched += 1
        else:
            found.mismatched.append(key)
    return found


def verify_arrivals(storage: Storage, segments: Sequence[Segment], release: Release | None) -> Verification:
    """Reads only the manifest's segments that came since the release, and looks for their bodies."""
    archive, found, known = Archive(storage), Verification(), set(release.segments if release else ())
    found.missing = sorted(known - {segment.key for segment in segments})
    for segment in (segment for segment in segments if segment.key not in known):
        try:
            found.missing += [key for key in map(object_key, archive.checksums(segment)) if not storage.exists(key)]
        except DamagedArchive:
            found.mismatched.append(segment.key)
    return found


def verify_parts(storage: Storage, parts: Sequence[Part]) -> Verification:
    def sha256(part: Part) -> str | None:
        try:
            return storage.sha256(part.key)
        except FileNotFoundError:
            return None

    found, distinct = Verification(), list(dict.fromkeys(parts))
    with ThreadPoolExecutor() as pool:
        for part, actual in zip(distinct, pool.map(sha256, distinct), strict=True):
            if actual == part.sha256:
                found.matched += 1
            else:
                (found.missing if actual is None else found.mismatched).append(part.key)
    return found
