"""Parsed rows on their way into a table. Each is loaded, merged with its twin, overruled by a rival, or rejected."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import polars as pl

from pitdb.clock.availability import as_dated, at_capture, either
from pitdb.contract.dataset import row_key
from pitdb.contract.ordering import continues, is_duplicated


@dataclass(frozen=True)
class Load:
    rows: pl.DataFrame
    key: tuple[str, ...]
    values: tuple[str, ...]
    """The columns in which a duplicate equals its twin. A dropped row that differs in one was overruled."""
    duplicates: int = 0
    overruled: tuple[pl.Series, ...] = ()
    """The first column of each such row's key, by which they are counted."""
    rejected: tuple[pl.DataFrame, ...] = ()
    brought_in: int = 0
    """Rows that came from outside the dataset, less those that went to another table."""

    @property
    def dropped(self) -> int:
        return self.duplicates + sum(map(len, self.overruled)) + sum(map(len, self.rejected))

    def then(self, transform: Callable[..., pl.DataFrame], *args: Any) -> Self:
        """The rows after a transform that keeps every one. If it does not, the table's count check fails."""
        return replace(self, rows=transform(self.rows, *args))

    def with_columns(self, *columns: pl.Expr | Iterable[pl.Expr], **named: pl.Expr) -> Self:
        return replace(self, rows=self.rows.with_columns(*columns, **named))

    def reject(self, condition: pl.Expr, reason: str | pl.Expr) -> Self:
        """Logs the rows that meet the condition. Keep the row's values out of the reason, so that reasons group."""
        bad = self.rows.select(condition.fill_null(False)).to_series()
        if not bad.any():
            return self
        why = pl.lit(reason) if isinstance(reason, str) else reason
        log = self.rows.filter(bad).select("source", row_key(self.key), "raw_sha256", reason=why, entity=self.key[0])
        return replace(self, rows=self.rows.filter(~bad), rejected=(*self.rejected, log))

    def merge(self, condition: pl.Expr, key: Sequence[str] = (), values: Sequence[str] | None = None) -> Self:
        """Drops the rows that meet the condition, in favour of one with the same key. Without one, the check fails."""
        meets = self.rows.with_columns(_meets=condition.fill_null(False))["_meets"]
        return self._keeping(self.rows.filter(~meets), self.rows.filter(meets), key or self.key, values)

    def split(self, condition: pl.Expr) -> tuple[Self, Self]:
        """Shares the rows between two tables: those that meet the condition, and all else so far."""
        meets = self.rows.select(condition.fill_null(False)).to_series()
        chosen, others = self.rows.filter(meets), self.rows.filter(~meets)
        counted = self.dropped - self.brought_in
        return (
            replace(self, rows=chosen, duplicates=0, overruled=(), rejected=(), brought_in=-(others.height + counted)),
            replace(self, rows=others, brought_in=self.brought_in - chosen.height),
        )

    def extend(self, rows: pl.DataFrame) -> Self:
        """Adds rows that another table gives evidence of."""
        joined = pl.concat([self.rows, rows], how="diagonal")
        return replace(self, rows=joined, brought_in=self.brought_in + rows.height)

    def keep_first(self, key: Sequence[str], *order: pl.Expr | str) -> Self:
        """One row per key: the first in `order`, then by raw file, then by its place in that file."""
        alone, rivals = _split_by_rivalry(self.rows, key)
        ranked = rivals.sort(*key, *order, "raw_sha256", nulls_last=True, maintain_order=True)
        kept = self._keeping(ranked.filter(~continues(key)), ranked.filter(continues(key)), key)
        return kept.then(alone.vstack)

    def corrected(self, key: Sequence[str], *rank: pl.Expr | str) -> Self:
        """One row per key: the newest value from the best (lowest) rank, as that source first gave it."""
        alone, rivals = _split_by_rivalry(self.rows, key)
        value = rivals.select(*key, "source", "endpoint", *self._compared(key)).hash_rows()
        rivals = rivals.with_columns(_value=value).with_columns(_last_seen=pl.max("captured_at").over("_value"))
        ranked = replace(self, rows=rivals).keep_first(key, *rank, -pl.col("_last_seen").dt.epoch(), "captured_at")
        return ranked.then(lambda rows: alone.vstack(rows.select(alone.columns)))

    def revised(self, key: Sequence[str], values: Sequence[str]) -> Self:
        """A changed value is a new version, and the old one gets `superseded_at`.

        A repeat is no version. A value that changed under an unchanged stamp is public when it was captured.
        """
        stamp = [*key, "available_at"]
        alone, rivals = _split_by_rivalry(self.rows, key)
        rivals = rivals.with_row_index("_row")
        seen = rivals.sort(*stamp, "captured_at", "raw_sha256", maintain_order=True)
        seen = seen.filter(~continues([*stamp, *values]))
        rewritten = continues(stamp) & (pl.col("captured_at") > pl.col("available_at"))
        dated = seen.with_columns(either(rewritten, at_capture(), as_dated()))
        versions = dated.sort(*stamp, -pl.col("captured_at").dt.epoch(), "raw_sha256", maintain_order=True)
        versions = versions.filter(~continues(stamp)).filter(~continues([*key, *values]))
        dropped = rivals.filter(~pl.col("_row").is_in(versions["_row"].implode()))
        kept = self._keeping(supersede(versions.drop("_row"), key), dropped, key, values)
        return kept.then(lambda rows: pl.concat([rows, alone], how="diagonal"))

    def _compared(self, key: Sequence[str]) -> list[str]:
        return [name for name in self.values if name in self.rows.columns and name not in (*key, *self.key)]

    def _keeping(
        self, kept: pl.DataFrame, dropped: pl.DataFrame, key: Sequence[str], values: Sequence[str] | None = None
    ) -> Self:
        if dropped.is_empty():
            return replace(self, rows=kept)

        def survives(*columns: str) -> pl.Series:
            return dropped.select(columns).hash_rows().is_in(kept.select(columns).hash_rows().implode())

        has_twin = survives(*key, *(self._compared(key) if values is None else values))
        overruled = dropped[self.key[0]].filter(survives(*key) & ~has_twin)
        duplicates = self.duplicates + int(has_twin.sum())
        return replace(self, rows=kept, duplicates=duplicates, overruled=(*self.overruled, overruled))


def supersede(versions: pl.DataFrame, key: Sequence[str]) -> pl.DataFrame:
    """Gives each version of a key the time at which the next one became public."""
    replaced = continues(key).shift(-1, fill_value=True)
    return versions.sort(*key, "available_at").with_columns(
        superseded_at=pl.when(replaced).then(pl.col("available_at").shift(-1))
    )


def _split_by_rivalry(rows: pl.DataFrame, key: Sequence[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows whose key occurs once, which need no sorting, and the others. A collision of hashes does no harm."""
    has_rival = is_duplicated(rows.select(key).hash_rows())
    return rows.filter(~has_rival), rows.filter(has_rival)
