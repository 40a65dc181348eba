"""What a small change costs: a new day in an old home, and two new bars in a wide one."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import groupby
from pathlib import Path

import polars as pl

from benchmarks.bench import Bench, build, require_equals_a_rebuild
from benchmarks.markets import add_raw, add_segments
from benchmarks.measuring import Cost, at_most, pitdb, python, require, side_by_side
from benchmarks.year import DAYS, year_of
from pitdb import connect
from pitdb.demo import FULL
from pitdb.store.archive import Archive, Segment
from pitdb.store.home import Home

_STOCKS_AT_FULL_SIZE = 500
_SYMBOL = "IBM"


def year(bench: Bench) -> Iterator[str]:
    """The first and last day take turns, each on a copy of the home as it was the evening before."""
    stocks = max(1, _STOCKS_AT_FULL_SIZE * bench.companies // FULL.companies)
    folder = year_of(bench.work, stocks)
    archive = Archive(Home(folder / "days").storage)
    by_day = groupby(sorted(archive.segments(), key=lambda segment: segment.day), lambda segment: segment.day)
    first, *between, eve, last = (list(segments) for _, segments in by_day)
    add_raw(folder / "first", young := bench.empty("year-young"))
    build(young)

    def update(home: Path, segments: list[Segment]) -> Cost:
        add_segments(folder / "days", segments, home)
        cost = build(home)
        require("Promoted" in cost.output, "A new day gave no new release.")
        return cost

    update(old := bench.copy(young, "year-old"), first)
    for start in range(0, len(between), bench.days_per_build):
        update(old, [segment for day in between[start : start + bench.days_per_build] for segment in day])
    update(old, eve)  # By itself, so that the cache is left as one day leaves it.
    early, late = side_by_side(
        bench.runs,
        lambda: update(bench.copy(young, "updated"), first),
        lambda: update(bench.copy(old, "updated"), last),
    )
    for number, cost, segments in ((1, early, first), (DAYS, late, last)):
        files = sum(len(archive.entries(segment)) for segment in segments)
        yield f"day {number} of {stocks} stocks, {files:,} files: {cost} in {cost.gigabytes:.2f} GB"
    yield f"times the CPU: {at_most(late.cpu_seconds / early.cpu_seconds, 1.2)}"
    yield f"times the memory: {at_most(late.peak_bytes / early.peak_bytes, 1.2)}"
    require_equals_a_rebuild(bench.work / "updated")
    yield "every checksum matches a rebuild's"


def bars(bench: Bench) -> Iterator[str]:
    if not ((wide := bench.work / "wide") / "releases").exists():
        pitdb("import", "--list", bench.corpus / "wide.tsv", "--home", bench.empty("wide"))
    build(wide)
    before, file = _bars(wide), bench.empty("answers") / "bars.csv"
    last_day, close = before.select("date", "close").row(-1)
    days = pl.date_range(last_day, last_day + timedelta(days=7), closed="right", eager=True)
    days = days.filter(days.dt.is_business_day()).head(2)
    prices = dict.fromkeys(("open", "high", "low", "close"), close)
    pl.DataFrame({"timestamp": days.reverse(), **prices, "volume": 1_000_000}).write_csv(file)

    def import_bars() -> Cost:
        build(home := bench.copy(wide, "updated"))  # A copied home's first command points its DuckDB file at itself.
        cost = pitdb("import", file, "--symbol", _SYMBOL, "--captured", days[-1], "--home", home)
        require(_bars(home).height == before.height + 2, f"The two bars are not in the release:\n{cost.output}")
        return cost

    ours, bare = side_by_side(bench.runs, import_bars, lambda: python("-c", "import dagster, polars, pandera.polars"))
    yield f"two bars {ours} in {ours.gigabytes:.2f} GB, the bare imports {bare}"
    yield f"times the imports' CPU: {at_most(ours.cpu_seconds / bare.cpu_seconds, 4)}"


def _bars(home: Path) -> pl.DataFrame:
    database = connect(home)
    holders = database.history("symbol_history").filter(symbol=_SYMBOL)
    return database.history("prices").join(holders, on="security_id", how="semi").sort("date").collect()
