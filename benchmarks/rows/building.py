"""Whole builds and updates, each in a new process and through to a promoted release."""

import json
import os
import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import polars as pl

from benchmarks.bench import SIDES, Bench, build
from benchmarks.markets import add_raw, archive_of
from benchmarks.measuring import ONE_CORE, Cost, at_most, median, pitdb, python, require, side_by_side
from pitdb import connect

_COUNTED = ("prices", "xbrl_facts", "fundamentals", "earnings", "factor_panel")
_GIGABYTE = 1e9


def rebuild(bench: Bench) -> Iterator[str]:
    full, floor, tenth = _rebuilds(bench)
    home = bench.built_home(bench.companies)
    database, floor_rows = connect(home), json.loads(floor.output)
    parsed = dict(database.history("load_counts").select("table_name", "parsed").collect().iter_rows())
    for table, endpoint in (("prices", "daily"), ("xbrl_facts", "companyfacts")):
        require(parsed[table] == floor_rows[endpoint], f"The floor and the rebuild parsed different rows of {table}.")
    yield ", ".join(f"{database.history(name).select(pl.len()).collect().item():,} {name}" for name in _COUNTED)
    yield f"rebuild {full}, floor {floor}, a tenth {tenth}"
    yield f"times the floor: {at_most(full.seconds / floor.seconds, 4)}"
    yield f"GB of memory: {at_most(full.peak_bytes / _GIGABYTE, 6)}"
    yield f"times a tenth: {at_most(full.seconds / tenth.seconds, 12)}"


def one_day(bench: Bench) -> Iterator[str]:
    whole, *_ = _rebuilds(bench)
    _add_a_day(bench, bench.tenth)
    verdicts = pitdb("rebuild", "--no-promote", "--home", bench.work / "updated").output
    require("matches" in verdicts and "differs" not in verdicts, f"An update differs from a rebuild:\n{verdicts}")
    day = median(_add_a_day(bench, bench.companies) for _ in range(bench.runs))
    yield f"one day {day} in {day.peak_bytes / _GIGABYTE:.1f} GB, rebuild {whole}"
    yield f"share of a rebuild: {at_most(day.seconds / whole.seconds, 0.1)}"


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


@cache
def _rebuilds(bench: Bench) -> list[Cost]:
    """At full size, its floor, and at a tenth. They leave their homes for the other rows."""
    return side_by_side(
        bench.runs,
        lambda: pitdb("rebuild", "--home", bench.unbuilt_home(bench.companies)),
        lambda: _floor(bench),
        lambda: pitdb("rebuild", "--home", bench.unbuilt_home(bench.tenth)),
    )


def _floor(bench: Bench) -> Cost:
    crawl = archive_of(bench.work, bench.companies) / "first"
    return python(SIDES / "floor.py", crawl, bench.empty("floor"), variables=ONE_CORE)


def _add_a_day(bench: Bench, companies: int) -> Cost:
    """To a copy made of links, since pitdb never writes into a file. Dagster does, so its history is left out."""
    built, home = bench.built_home(companies), bench.empty("updated")
    shutil.copytree(built, home, copy_function=os.link, ignore=shutil.ignore_patterns("dagster"), dirs_exist_ok=True)
    add_raw(archive_of(bench.work, companies) / "next", home)
    day = build(home)
    require(_newest(home) > _newest(built), "The new day's bars are not in the release.")
    return day


def _newest(home: Path) -> object:
    return connect(home).history("prices").select(pl.max("date")).collect().item()
