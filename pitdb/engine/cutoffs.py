"""Which years the replay proof samples, and at which instants. The same rows always give the same cutoffs."""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from math import ceil

import polars as pl

_PARTS_PER_SAMPLE = 10
_GOLDEN_RATIO = (5**0.5 - 1) / 2
"""Its multiples spread evenly however many are taken, so asking for more cutoffs only adds to the first ones."""


def cutoffs_for(parts: int, cutoffs: int) -> int:
    """`cutoffs` for every ten years or batches, or part of ten."""
    return cutoffs * ceil(parts / _PARTS_PER_SAMPLE)


def spread(count: int, places: int) -> Counter[int]:
    """How many of `count` fall to each place, evenly from the first."""
    return Counter(turn * places // count for turn in range(count))


def share_out(years: Sequence[int], cutoffs: int) -> Counter[int]:
    """How many cutoffs each year gets. The newest always has some."""
    newest_first = sorted(years, reverse=True)
    shares = spread(cutoffs_for(len(years), cutoffs), len(years))
    return Counter({newest_first[place]: count for place, count in shares.items()})


def choose_cutoffs(tables: Iterable[pl.DataFrame], year: int, count: int) -> list[datetime]:
    """Instants at which rows appeared, the busy ones more often.

    A row that uses something a moment too early differs only in that moment, so nowhere else is as telling.
    Every third cutoff falls just before instead, where a row that is dated too late shows.
    """
    instants = pl.concat(rows["available_at"] for rows in tables).drop_nulls().sort()
    if instants.is_empty():
        return []
    # Little or nothing follows the last instant, so erasing there would prove the least.
    earlier = instants.filter(instants < instants[-1])
    instants = instants if earlier.is_empty() else earlier
    chosen = set()
    for turn in range(count):
        instant = instants[int((year + turn + 1) * _GOLDEN_RATIO % 1 * len(instants))]
        chosen.add(instant - timedelta(microseconds=1) if turn % 3 == 2 else instant)
    return sorted(chosen)
