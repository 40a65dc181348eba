"""The costs that grow with files and days rather than with rows."""

from collections.abc import Iterator
from datetime import date
from pathlib import Path

import msgspec

from benchmarks.bench import Bench, build
from benchmarks.markets import land
from benchmarks.measuring import median, require
from pitdb import connect
from pitdb.demo import FULL, Market, Size, captures, daily_captures, simulate
from pitdb.ingest.cache import ParsedSegment, index_key
from pitdb.store.archive import Archive
from pitdb.store.home import Home

_DAYS = 756
_ENTRIES_AT_FULL_SIZE = 1_400_000
_GROUPS = ("prices", "submissions", "facts")


def aged_archive(bench: Bench) -> Iterator[str]:
    """Three companies updated daily for three years. The manifest is padded, with files that yield no rows."""
    home, market = bench.empty("aged"), simulate(Size(companies=3, first_year=2020), seed=0).as_of(date(2021, 10, 1))
    land(home, captures(market))
    for _ in range(_DAYS):
        market = _add_a_day(home, market)
    _pad(home, _ENTRIES_AT_FULL_SIZE * bench.companies // FULL.companies)
    first, days = build(home), []
    for _ in range(bench.runs):
        market = _add_a_day(home, market)
        days.append(build(home))
        require("Promoted" in days[-1].output, "A new day gave no new release.")
    day, idle = median(days), median(build(home) for _ in range(bench.runs))
    entries = connect(home).history("manifest").collect().height
    yield f"{entries:,} manifest rows in {len(Archive(Home(home).storage).segments()):,} segments"
    yield f"first build {first}, one day {day} in {day.peak_bytes / 1e9:.1f} GB, nothing new {idle}"


def _add_a_day(home: Path, market: Market) -> Market:
    land(home, daily_captures(market := market.next_day(), _GROUPS))
    return market


def _pad(home: Path, entries: int) -> None:
    """A segment a day, which counts as parsed."""
    storage = Home(home).storage
    archive = Archive(storage)
    days = {segment.day: segment for segment in archive.segments()}
    for segment in days.values():
        entry = archive.entries(segment)[0]
        padding = (msgspec.structs.replace(entry, name=str(number)) for number in range(entries // len(days)))
        for padded in archive.record(padding):
            storage.put(index_key(padded), msgspec.json.encode(ParsedSegment()))
