"""Whole builds and updates, each in a new process and through to a promoted release."""

import json
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from benchmarks.bench import SIDES, Bench, build, require_equals_a_rebuild
from benchmarks.markets import add_raw, archive_of
from benchmarks.measuring import ONE_CORE, Cost, at_most, median, pitdb, python, require, side_by_side
from pitdb import connect

_COUNTED = ("prices", "xbrl_facts", "fundamentals", "earnings", "factor_panel")


def rebuild(bench: Bench) -> Iterator[str]:
    """It leaves its homes for the other rows."""
    full, floor, tenth = side_by_side(
        bench.runs,
        lambda: pitdb("rebuild", "--home", bench.unbuilt_home(bench.companies)),
        lambda: _floor(bench),
        lambda: pitdb("rebuild", "--home", bench.unbuilt_home(bench.tenth)),
    )
    home = bench.built_home(bench.companies)
    database, floor_rows = connect(home), json.loads(floor.output)
    parsed = dict(database.history("load_counts").select("table_name", "parsed").collect().iter_rows())
    for table, endpoint in (("prices", "daily"), ("xbrl_facts", "companyfacts")):
        require(parsed[table] == floor_rows[endpoint], f"The floor and the rebuild parsed different rows of {table}.")
    yield ", ".join(f"{database.history(name).select(pl.len()).collect().item():,} {name}" for name in _COUNTED)
    yield f"rebuild {full}, floor {floor}, a tenth {tenth}"
    yield f"times the floor: {at_most(full.seconds / floor.seconds, 6)}"
    yield f"GB of memory: {at_most(full.gigabytes, 6)}"
    yield f"times a tenth: {at_most(full.seconds / tenth.seconds, 12)}"


def one_day(bench: Bench) -> Iterator[str]:
    require_equals_a_rebuild(_add_a_day(bench, bench.built_home(bench.tenth), bench.tenth)[0])
    built = bench.built_home(bench.companies)
    day, floor = side_by_side(bench.runs, lambda: _add_a_day(bench, built, bench.companies)[1], lambda: _floor(bench))
    yield f"one day {day} in {day.gigabytes:.1f} GB, a rebuild's floor {floor}"
    yield f"times the floor: {at_most(day.seconds / floor.seconds, 0.55)}"


def starter(bench: Bench) -> Iterator[str]:
    command = ("import", "--list", bench.corpus / "starter.tsv", "--home")
    first, again = side_by_side(
        bench.runs, lambda: pitdb(*command, bench.empty("starter")), lambda: pitdb(*command, bench.work / "starter")
    )
    require("Nothing changed" in again.output, f"The second import changed something:\n{again.output}")
    yield f"first import {first}, again {again}"
    yield f"seconds for the first: {at_most(first.seconds, 120)}"
    yield f"share of the first: {at_most(again.seconds / first.seconds, 0.15)}"


def demo(bench: Bench) -> Iterator[str]:
    cost = median(pitdb("demo", "--home", bench.empty("demo")) for _ in range(bench.runs))
    yield f"pitdb demo {cost}"
    yield f"seconds: {at_most(cost.seconds, 120)}"


def _floor(bench: Bench) -> Cost:
    crawl = archive_of(bench.work, bench.companies) / "first"
    return python(SIDES / "floor.py", crawl, bench.empty("floor"), variables=ONE_CORE)


def _add_a_day(bench: Bench, built: Path, companies: int) -> tuple[Path, Cost]:
    """A copy of the built home with one more day, and what that day's build cost."""
    home = bench.copy(built, "updated")
    add_raw(archive_of(bench.work, companies) / "next", home)
    day = build(home)
    require(_newest(home) > _newest(built), "The new day's bars are not in the release.")
    return home, day


def _newest(home: Path) -> object:
    return connect(home).history("prices").select(pl.max("date")).collect().item()
