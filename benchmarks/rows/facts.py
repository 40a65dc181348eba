"""The corpus's companyfacts on one core, against edgartools."""

from collections.abc import Iterator

import polars as pl

from benchmarks.bench import SIDES, Bench
from benchmarks.measuring import ONE_CORE, Cost, at_least, python, require, run, self_timed, side_by_side

# The two derive some fourth quarters from different versions of a restated year.
_LEAST_AGREEMENT = 0.9


def typed_facts(bench: Bench) -> Iterator[str]:
    ours, theirs, our_totals, their_totals = _both(bench, "facts", "sec/companyfacts/*")
    require(our_totals["facts"].equals(their_totals["facts"]), "The numbers of facts differ.")
    require(our_totals["total"].is_close(their_totals["total"]).all(), "The sums of the facts differ.")
    yield f"{our_totals['facts'].sum():,} facts in {our_totals.height} files: pitdb {ours}, edgartools {theirs}"
    yield f"times as fast: {at_least(theirs.seconds / ours.seconds, 10)}"


def statements(bench: Bench) -> Iterator[str]:
    ours, theirs, our_figures, their_figures = _both(bench, "statements", "wide/companyfacts")
    agreement = their_figures.join(our_figures, on=their_figures.columns, how="semi").height / their_figures.height
    require(agreement >= _LEAST_AGREEMENT, f"Only {agreement:.1%} of edgartools' figures are among pitdb's.")
    yield f"pitdb {ours} for {our_figures.height:,} rows, edgartools {theirs}"
    yield f"{agreement:.1%} of {their_figures.height:,} figures of edgartools are among pitdb's"
    yield f"times as fast: {at_least(theirs.seconds / ours.seconds, 3)}"


def _both(bench: Bench, work: str, folders: str) -> tuple[Cost, Cost, pl.DataFrame, pl.DataFrame]:
    files = sorted(bench.corpus.glob(f"{folders}/CIK*.json.gz"))
    folder, peer = bench.empty("answers"), bench.peer("edgartools")
    ours, theirs = folder / "pitdb.csv", folder / "edgartools.csv"
    at_home = ONE_CORE | {"HOME": str(folder)}
    our_cost, their_cost = side_by_side(
        bench.runs,
        lambda: self_timed(python("-m", "benchmarks.sides.pitdb_facts", work, ours, *files, variables=ONE_CORE)),
        lambda: self_timed(run(peer, SIDES / "edgartools_facts.py", work, theirs, *files, variables=at_home)),
    )
    return our_cost, their_cost, pl.read_csv(ours), pl.read_csv(theirs)
