"""Simulated markets as raw archives. Rendering one takes minutes, so each is made once and kept."""

import io
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import IO

from pitdb.demo import FULL, captures, daily_captures, simulate
from pitdb.sources.capture import Capture
from pitdb.sources.endpoint import Endpoint
from pitdb.sources.registry import identify
from pitdb.store.archive import FORMAT_KEY, Archive, Entry, Segment, object_key
from pitdb.store.home import Home

_FILES_PER_SEGMENT = 2_000

_Fetched = tuple[str, datetime, bytes | IO[bytes]]


def archive_of(work: Path, companies: int) -> Path:
    """A folder with the first crawl in `first/raw`, and the next trading day's in `next/raw`."""
    folder = work / f"market-{companies}"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        market = simulate(replace(FULL, companies=companies), seed=0)
        land(draft / "first", captures(market))
        land(draft / "next", daily_captures(market.next_day()))
        draft.rename(folder)
    return folder


def add_raw(crawl: Path, home: Path) -> None:
    _link(crawl, (file.relative_to(crawl) for file in (crawl / "raw").rglob("*") if file.is_file()), home)


def add_segments(crawl: Path, segments: list[Segment], home: Path) -> None:
    """Adds some of a crawl's manifest, and the bodies that it lists."""
    archive = Archive(Home(crawl).storage)
    bodies = {object_key(sha256) for segment in segments for sha256 in archive.checksums(segment)}
    _link(crawl, (FORMAT_KEY, *bodies, *(segment.key for segment in segments)), home)


def _link(crawl: Path, files: Iterable[str | Path], home: Path) -> None:
    """Raw files never change, so links to them are as good as copies."""
    for file in files:
        if not (link := home / file).exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.hardlink_to(crawl / file)


def land(home: Path, fetched: Iterable[_Fetched]) -> None:
    archive = Archive(Home(home).storage)
    entries = entries_of(archive, fetched)
    while segment := list(islice(entries, _FILES_PER_SEGMENT)):
        archive.record(segment)


def entries_of(archive: Archive, fetched: Iterable[_Fetched]) -> Iterator[Entry]:
    """Stores each body, and yields the entry that is yet to be recorded for it."""
    known: dict[str, tuple[Endpoint, dict[str, str]]] = {}
    for url, captured_at, body in fetched:
        if url not in known:
            found = identify(Capture(io.BytesIO(body) if isinstance(body, bytes) else body, captured_at, url=url))
            assert found, f"No endpoint claims {url}"
            known[url] = found[0], dict(found[1].params)
        (endpoint, params), stored = known[url], archive.store(body)
        yield Entry(
            source=endpoint.provider.name,
            endpoint=endpoint.name,
            url=url,
            params=params,
            sha256=stored.sha256,
            size=stored.size,
            captured_at=captured_at,
            ingested_at=captured_at,
            run_id="benchmark",
        )
