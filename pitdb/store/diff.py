"""How the rows of a table differ between two releases."""

from typing import NamedTuple

import polars as pl

from pitdb.store.releases import ReleasedTable
from pitdb.store.storage import Storage


class Difference(NamedTuple):
    added: int
    changed: int
    removed: int
    columns: str
    """Those that came or went, such as `+vwap -note`. Rows are compared on the others."""


def difference(storage: Storage, old: ReleasedTable | None, new: ReleasedTable | None) -> Difference:
    """A row has changed when its key is in both, with other values. Files that both releases share are not read."""
    if old is None or new is None:
        return Difference(new.rows if new else 0, 0, old.rows if old else 0, "")
    shared = {part.sha256 for part in old.parts} & {part.sha256 for part in new.parts}
    before, after = (_rows(storage, table, shared) for table in (old, new))
    was, now = before.collect_schema(), after.collect_schema()
    common = [name for name in now if was.get(name) == now[name]]
    key = new.key if new.key == old.key and set(new.key) <= set(common) else []
    sides = pl.concat(
        rows.select(key=pl.struct(key or common).hash(), row=pl.struct(common).hash(), side=pl.lit(side, pl.Int64))
        for rows, side in ((before, -1), (after, 1))
    )
    gain = pl.col("gain")
    by_key = sides.group_by("key").agg(gain=pl.col("side").sum(), changed=pl.col("row").n_unique() > 1)
    counts = by_key.select(gain.clip(lower_bound=0).sum(), pl.sum("changed"), lost=-gain.clip(upper_bound=0).sum())
    columns = [f"{sign}{name}" for sign, names in (("+", now), ("-", was)) for name in names if name not in common]
    added, changed, removed = counts.collect().row(0)
    return Difference(added, changed, removed, " ".join(columns))


def _rows(storage: Storage, table: ReleasedTable, shared: set[str]) -> pl.LazyFrame:
    keys = [part.key for part in table.parts if part.sha256 not in shared]
    return storage.scan(keys) if keys else storage.scan([table.parts[0].key]).clear()
