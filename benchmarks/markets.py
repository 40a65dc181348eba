"""Simulated markets as raw archives. Rendering one takes minutes, so each is made once and kept."""

import io
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from pitdb.demo import FULL, Fetched, captures, daily_captures, simulate
from pitdb.sources.capture import Capture
from pitdb.sources.registry import identify
from pitdb.store.archive import Archive, Entry
from pitdb.store.home import Home

_FILES_PER_SEGMENT = 2_000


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
    """Raw files never change, so links to them are as good as copies."""
    for file in (crawl / "raw").rglob("*"):
        link = home / file.relative_to(crawl)
        if file.is_file() and not link.exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.hardlink_to(file)


def land(home: Path, fetched: Iterable[Fetched]) -> None:
    archive = Archive(Home(home).storage)
    entries = _stored(archive, fetched)
    while segment := list(islice(entries, _FILES_PER_SEGMENT)):
        archive.record(segment)


def _stored(archive: Archive, fetched: Iterable[Fetched]) -> Iterator[Entry]:
    for url, captured_at, body in fetched:
        found = identify(Capture(io.BytesIO(body), captured_at, url=url))
        assert found, f"No endpoint claims {url}"
        (endpoint, capture), stored = found, archive.store(body)
        yield Entry(
            source=endpoint.provider.name,
            endpoint=endpoint.name,
            url=url,
            params=dict(capture.params),
            sha256=stored.sha256,
            size=stored.size,
            captured_at=captured_at,
            ingested_at=captured_at,
            run_id="benchmark",
        )
