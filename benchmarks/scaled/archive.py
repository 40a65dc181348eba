"""The real-shaped market as raw archives, made once for each size and kept."""

import shutil
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

import msgspec

from benchmarks.markets import land
from benchmarks.scaled.fails import securities_in, write_fails
from benchmarks.scaled.filers import write_filers
from benchmarks.scaled.holdings import QUARTERS, REAL_YEAR, totals, write_holdings
from pitdb.demo import FULL

_CAPTURED_AT = datetime(2026, 9, 1, tzinfo=UTC)
_FOLDERS = {
    "companyfacts.zip": "Archives/edgar/daily-index/xbrl",
    "submissions.zip": "Archives/edgar/daily-index/bulkdata",
    "company_tickers_exchange.json": "files",
    "cnsfails*.zip": "files/data/fails-deliver-data",
    "*_form13f.zip": "files/structureddata/data/form-13f-data-sets",
}


class Generated(msgspec.Struct):
    holding_lines: int
    positions: int
    facts: int = 0
    filings: int = 0


def scaled_archive(work: Path, corpus: Path, companies: int, name: str) -> tuple[Path, Generated]:
    """The folder that holds `raw/`, and what went into it. `name` is `market`, or `holdings` for a year of 13F."""
    folder = work / f"scaled-{companies}"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        _generate(corpus, draft, companies / FULL.companies)
        draft.rename(folder)
    return folder / name, msgspec.json.decode((folder / f"{name}.json").read_bytes(), type=Generated)


def _generate(corpus: Path, folder: Path, scale: float) -> None:
    (files := folder / "files").mkdir(parents=True)
    filers = write_filers(corpus, files, scale)
    write_fails(corpus, files, filers.companies, scale)
    quarters = write_holdings(corpus, files, securities_in(REAL_YEAR, filers.companies, scale), scale)
    every, year = totals(quarters, QUARTERS), totals(quarters, range(4))
    for name, paths, generated in (
        ("market", files.iterdir(), Generated(every.lines, every.positions, filers.facts, filers.filings)),
        ("holdings", (files / name for name in year.names), Generated(year.lines, year.positions)),
    ):
        land(folder / name, _as_fetched(paths))
        (folder / f"{name}.json").write_bytes(msgspec.json.encode(generated))
    shutil.rmtree(files)


def _as_fetched(paths: Iterable[Path]) -> Iterator[tuple[str, datetime, IO[bytes]]]:
    for path in sorted(paths):
        folder = next(folder for pattern, folder in _FOLDERS.items() if path.match(pattern))
        with path.open("rb") as file:
            yield f"https://www.sec.gov/{folder}/{path.name}", _CAPTURED_AT, file
