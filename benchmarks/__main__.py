"""Measures pitdb against peers and floors. docs/performance.md describes each row."""

import argparse
import os
from pathlib import Path

from benchmarks.bench import Bench, Skipped
from benchmarks.measuring import python
from benchmarks.rows import building, desk, facts, market, postgres, reading, updating, verifying
from pitdb.demo import FULL

ROWS = {
    "facts": facts.typed_facts,
    "statements": facts.statements,
    "rebuild": building.rebuild,
    "join": reading.join,
    "panel": desk.panel,
    "matrix": desk.matrix,
    "own_table": desk.own_table,
    "start": reading.start,
    "day": building.one_day,
    "starter": building.starter,
    "demo": building.demo,
    "verify": verifying.verify,
    "postgres": postgres.promotion,
    "year": updating.year,
    "bars": updating.bars,
    "market": market.market,
    "holdings": market.holdings,
    "crawler": lambda _: python("-m", "benchmarks.crawler").output.splitlines(),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"some of {', '.join(ROWS)} (default: all)")
    parser.add_argument("--companies", type=int, default=FULL.companies, help="the size (default: %(default)s)")
    parser.add_argument("--runs", type=int, default=3, help="runs in each median (default: %(default)s)")
    parser.add_argument("--work", type=Path, default=".bench", help="keeps archives and peers (default: %(default)s)")
    parser.add_argument("--days-per-build", type=int, default=25, help="in the row `year` (default: %(default)s)")
    given = parser.parse_args()
    if unknown := [name for name in given.rows if name not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}; choose from {', '.join(ROWS)}")
    os.environ.pop("PITDB_POSTGRES_URL", None)  # A simulated release must never reach a real database.
    bench = Bench(given.work.resolve(), given.companies, given.runs, given.days_per_build)
    for name in given.rows or ROWS:
        print(f"{name} (load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores)", flush=True)
        try:
            for line in ROWS[name](bench):
                print(f"  {line}", flush=True)
        except Skipped as reason:
            print(f"  Skipped: {reason}.")


if __name__ == "__main__":
    main()
