"""First builds of the SEC's files at their real sizes, for their memory. One run each."""

from collections.abc import Iterator

import polars as pl

from benchmarks.bench import Bench, build
from benchmarks.markets import add_raw
from benchmarks.measuring import at_most, require
from benchmarks.scaled.archive import scaled_archive
from pitdb import connect

# Real files have facts whose period ends after their filing, and 13Fs that are restated on the day they are filed.
_LEAST_SHARE_KEPT = 0.98
_POSITION = ("manager_cik", "period_end", "cusip", "kind")


def market(bench: Bench) -> Iterator[str]:
    return _first_build(bench, "market", target_gigabytes=6)


def holdings(bench: Bench) -> Iterator[str]:
    return _first_build(bench, "holdings", target_gigabytes=4)


def _first_build(bench: Bench, name: str, target_gigabytes: float) -> Iterator[str]:
    archive, generated = scaled_archive(bench.work, bench.corpus, bench.companies, name)
    add_raw(archive, home := bench.empty(f"{name}-home"))
    cost = build(home)
    yield f"build {cost}, with {generated.holding_lines:,} lines of 13F"
    yield f"GB of memory: {at_most(cost.gigabytes, target_gigabytes)}"
    database = connect(home)
    for table, counted, expected in (
        ("xbrl_facts", pl.len(), generated.facts),
        ("filings", pl.len(), generated.filings),
        ("institutional_holdings", pl.struct(_POSITION).hash().n_unique(), generated.positions),
    ):
        if expected:
            found = database.history(table).select(counted).collect().item()
            yield f"{found:,} {table} of {expected:,} generated"
            require(_LEAST_SHARE_KEPT * expected <= found <= expected, f"{table} does not hold what was generated.")
    if generated.facts:
        linked = database.history("institutional_holdings").select(pl.col("security_id").is_not_null().mean())
        sizes = (database.history(table).select(pl.len()).collect().item() for table in ("fundamentals", "security"))
        yield "{:,} fundamentals, {:,} securities; {:.0%} of holdings name one".format(*sizes, linked.collect().item())
