"""Counts both errors of the verdicts on large moves: `python -m benchmarks.score_returns`.

It takes the corpus's as-traded histories that list their own splits, hides those lists and every other witness, and
compares what the shape of each move then decides with the truth.
"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from pitdb.ingest.importing import Wanted, import_files
from pitdb.store.home import Home
from pitdb.tables.daily_returns import daily_returns
from pitdb.tables.large_moves import LARGE_MOVE
from pitdb.tables.prices import PRICES
from pitdb_tests import tiny
from pitdb_tests.support import CORPUS, built

HISTORIES = ("alphavantage/TIME_SERIES_DAILY_ADJUSTED/*_full_*", "files/quandl_eod/*", "files/quandl_wiki/*.csv*")


def scored_days(corpus: Path, folder: Path) -> pl.DataFrame:
    """Each day of each file, with its true `split` and `move`, and the `ret` that it gets with no list."""
    home = Home(folder / "home")
    paths = sorted(path for pattern in HISTORIES for path in corpus.glob(pattern))
    # A symbol of its own keeps each file from being a witness to the others.
    symbols = {f"F{chr(65 + number // 26)}{chr(65 + number % 26)}": path for number, path in enumerate(paths)}
    import_files(home, [Wanted(path, params={"symbol": symbol}) for symbol, path in symbols.items()])
    prices = tiny.build_only(home, "prices")
    actions = tiny.dev(home, "corporate_actions").filter(pl.col("kind") != "dividend")
    splits = actions.group_by("security_id", date="ex_date").agg(split=pl.col("value").product())
    moves = prices.sort(PRICES.key).with_columns(move=pl.col("close").pct_change().over("security_id"))
    returns = pl.concat(_without_lists(prices)).filter(~pl.col("ret_status").is_in(["first_day", "gap"]))
    return returns.join(moves.select(*PRICES.key, "move"), on=PRICES.key).join(splits, on=PRICES.key, how="left")


def errors(days: pl.DataFrame) -> dict[str, tuple[int, int]]:
    """For each kind of day, how many there are and how many were judged wrongly."""
    size, is_kept = pl.max_horizontal("split", 1 / pl.col("split")), pl.col("ret").is_not_null()
    kinds = {
        "splits of 2-for-1 or more that pass as returns": (size >= 2, is_kept),
        "smaller splits, over 4-for-3, that pass": (size.is_between(1.34, 2, closed="left"), is_kept),
        "real moves over 25% that are withheld": (size.is_null() & (pl.col("move").abs() > LARGE_MOVE), ~is_kept),
    }
    return {name: days.filter(kind).select(pl.len(), wrong.sum()).row(0) for name, (kind, wrong) in kinds.items()}


def _without_lists(prices: pl.DataFrame) -> Iterator[pl.DataFrame]:
    year = pl.col("date").dt.year().clip(lower_bound=1970)
    for own in prices.select(year.unique()).to_series():
        yield built(daily_returns, {PRICES: prices.filter(year.is_between(own - 1, own))}, own)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name, (count, wrong) in errors(scored_days(CORPUS, Path(scratch))).items():
            print(f"{name}: {wrong} of {count}")
