"""`pitdb verify` over many small files."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.bench import Bench
from benchmarks.markets import land
from benchmarks.measuring import at_most, pitdb, python, require, side_by_side
from pitdb.demo import FULL, Fetched

_FILES_AT_FULL_SIZE = 200_000
_BARE = """
import hashlib, os, sys, zstandard
unpack, matched = zstandard.ZstdDecompressor().decompress, 0
for folder, _, names in os.walk(sys.argv[1]):
    for name in names:
        with open(f"{folder}/{name}", "rb") as file:
            matched += hashlib.sha256(unpack(file.read())).hexdigest() == name[:-4]
print(f"{matched:,} matched")
"""


def verify(bench: Bench) -> Iterator[str]:
    home = _small_files(bench, _FILES_AT_FULL_SIZE * bench.companies // FULL.companies)
    ours, bare = side_by_side(
        bench.runs, lambda: pitdb("verify", "--home", home), lambda: python("-c", _BARE, home / "raw/objects")
    )
    require(ours.output.startswith(bare.output.strip()), f"The counts differ: {ours.output} {bare.output}")
    yield f"{bare.output.strip()}: pitdb verify {ours}, a bare loop {bare}"
    yield f"times the bare loop: {at_most(ours.seconds / bare.seconds, 1.5)}"


def _small_files(bench: Bench, count: int) -> Path:
    if not (home := bench.work / f"files-{count}").exists():
        land(draft := bench.empty("files.draft"), map(_dividends, range(count)))
        draft.rename(home)
    return home


def _dividends(number: int) -> Fetched:
    """About 3 kB."""
    paid = [{"ex_dividend_date": f"{year}-03-01", "amount": str(number / year)} for year in range(1980, 2020)]
    url = f"https://www.alphavantage.co/query?function=DIVIDENDS&symbol=S{number}"
    return Fetched(url, datetime(2024, 1, 2, tzinfo=UTC), json.dumps({"symbol": f"S{number}", "data": paid}).encode())
