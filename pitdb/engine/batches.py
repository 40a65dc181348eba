"""Divides a year of a step into calls of bounded size."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

import polars as pl

from pitdb.contract.ordering import batches_of
from pitdb.contract.step import Inputs, System
from pitdb.contract.table import Table
from pitdb.contract.visibility import as_stored_at
from pitdb.engine.splice import Shelf
from pitdb.engine.views import Views

_MOST_BATCH_ROWS = 250_000
# At a step's peak, for each row of its first input and of the others.
_BYTES_PER_ROW, _BYTES_PER_SIDE_ROW = 1200, 40


@dataclass(frozen=True)
class Batch:
    views: Views
    size: int
    """About how many bytes the call takes."""
    entities: pl.Series | None = None
    first_input: pl.LazyFrame | None = None

    def own(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        return rows if self.entities is None else _among(rows, self.entities)

    def inputs(self, cutoff: datetime | None = None) -> Inputs:
        views, (first, *others) = self.views, self.views.step.uses or (None,)
        if first is None or self.first_input is None:
            return Inputs({use.input: views.of(use, cutoff) for use in views.step.uses}, views.year)
        rows = self.first_input
        if cutoff and not first.premise and isinstance(first.input, Table):
            rows = as_stored_at(rows, first.input.hindsight, cutoff)
        leading = rows.collect()
        frames = {first.input: leading.lazy()}
        for use in others:
            seen, key = views.of(use, cutoff), views.key_of(use)
            frames[use.input] = _among(seen, leading[key].unique()) if key else seen
        return Inputs(frames, views.year)


@contextmanager
def batched(views: Views, entities: pl.Series | None = None, shelf_bytes: int = 0) -> Iterator[list[Batch]]:
    """The calls for those entities, or for all, in the order of the entities."""
    step, budget = views.step, views.workspace.home.settings.working_bytes
    if step.by is None:
        first, *others = [sum(views.workspace.rows_by_file(use, views.year).values()) for use in step.uses] or [0]
        yield [Batch(views, first * _BYTES_PER_ROW + sum(others) * _BYTES_PER_SIDE_ROW)]
        return
    rows = views.of(step.uses[0]) if entities is None else _among(views.of(step.uses[0]), entities)
    most_rows = min(_MOST_BATCH_ROWS, budget // _BYTES_PER_ROW // 4 + 1)
    sizes = rows.group_by(step.by).len().collect(engine="streaming")
    if any(use.input is System.ID_LEDGER for use in step.uses):  # Two calls would mint the same ids.
        most_rows = int(sizes["len"].sum()) + 1
    groups = batches_of(sizes, step.by, most_rows)
    declared = step.uses[0].input
    with Shelf[int](shelf_bytes) as shelf:
        if len(groups) < 2 or (isinstance(declared, Table) and declared.key[0] == step.by):
            inputs = [_among(rows, group) for group in groups]
        else:  # Rows in another order are dealt out in one pass, or each batch would have to read them all.
            lasts = pl.concat(group.tail(1) for group in groups)
            for place, chunk in enumerate(rows.collect_batches(chunk_size=most_rows, engine="streaming")):
                dealt = chunk.with_columns(_batch=lasts.search_sorted(chunk[step.by], "left"))
                for (number,), piece in dealt.partition_by("_batch", as_dict=True, include_key=False).items():
                    shelf.put(number, place, piece)
            inputs = [shelf.rows(number) for number in range(len(groups))]
        yield [Batch(views, most_rows * _BYTES_PER_ROW, *pair) for pair in zip(groups, inputs, strict=True)]


def _among(rows: pl.LazyFrame, values: pl.Series) -> pl.LazyFrame:
    return rows.filter(pl.col(values.name).is_in(values.implode()))
