"""CPU time from facts to statements, for one filing year of a home with every company copied many times.

python benchmarks/statements_speed.py HOME YEAR COPIES
"""

import sys
import time

import polars as pl

import pitdb
from pitdb.build.running import rows_of, run_step
from pitdb.contract.step import Inputs
from pitdb.tables.fundamentals import fundamentals
from pitdb.tables.reported_items import REPORTED_ITEMS, reported_items
from pitdb.tables.xbrl_facts import XBRL_FACTS


def copied(rows, copies):
    return pl.concat(
        rows.with_columns(pl.col("cik") + copy * 10**7, pl.col("accession") + f"/{copy}") for copy in range(copies)
    ).rechunk()


def timed(step, given, year):
    started = time.process_time()
    results = run_step(step, Inputs({table: rows.lazy() for table, rows in given.items()}, year))
    for table in step.tables:
        rows_of(table, results[table], 0 if step.refiles else year)
    print(f"{step.name}: {(seconds := time.process_time() - started):.1f} CPU seconds")
    return seconds


def main(home, year, copies):
    facts, filed = pitdb.connect(home).history("xbrl_facts").collect(), pl.col("filing_date").dt.year()
    reports = pl.concat(
        rows_of(REPORTED_ITEMS, run_step(reported_items, Inputs({XBRL_FACTS: facts.lazy()}, each))[REPORTED_ITEMS], 0)
        for each in range(year - 2, year + 4)
    ).filter(pl.col("closes").dt.year().is_between(year - 2, year))
    count = facts.filter(filed == year).height * copies
    seconds = timed(reported_items, {XBRL_FACTS: copied(facts.filter(filed.is_between(year - 1, year)), copies)}, year)
    seconds += timed(fundamentals, {REPORTED_ITEMS: copied(reports, copies)}, year)
    print(f"{count:,} facts, {count / seconds:,.0f} a CPU second")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
