"""Parsed rows on their way into a table. Each is loaded, merged with its duplicate, or rejected with a reason."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import polars as pl

from pitdb.clock.availability import at_capture, either
from pitdb.clock.availability import available as stamped
from pitdb.contract.dataset import row_key
from pitdb.contract.ordering import continues


@dataclass(frozen=True)
class Load:
    rows: pl.DataFrame
    key: tuple[str, ...]
    duplicates: int = 0
    rejected: tuple[pl.DataFrame, ...] = ()
    brought_in: int = 0
    """Rows that came from outside the dataset, less those that went to another table."""

    def then(self, transform: Callable[..., pl.DataFrame], *args: Any) -> Self:
        """Applies a transform that keeps every row. One that does not fails the table's count check."""
        return replace(self, rows=transform(self.rows, *args))

    def with_columns(self, *columns: pl.Expr | Iterable[pl.Expr], **named: pl.Expr) -> Self:
        return replace(self, rows=self.rows.with_columns(*columns, **named))

    def reject(self, condition: pl.Expr, reason: str | pl.Expr) -> Self:
        """Logs the rows that meet the condition. Keep the row's values out of the reason, so that reasons group."""
        bad = self.rows.select(condition.fill_null(False)).to_series()
        if not bad.any():
            return self
        why = pl.lit(reason) if isinstance(reason, str) else reason
        log = self.rows.filter(bad).select("source", row_key(self.key), "raw_sha256", reason=why)
        return replace(self, rows=self.rows.filter(~bad), rejected=(*self.rejected, log))

    def merge(self, condition: pl.Expr) -> Self:
        """Counts the rows that meet the condition as duplicates of rows that stay."""
        return self._keeping(self.rows.filter(~condition.fill_null(False)))

    def split(self, condition: pl.Expr) -> tuple[Self, Self]:
        """Shares the rows between two tables: those that meet the condition, and all else so far."""
        meets = self.rows.select(condition.fill_null(False)).to_series()
        chosen, others = self.rows.filter(meets), self.rows.filter(~meets)
        counted = self.duplicates + sum(map(len, self.rejected)) - self.brought_in
        return (
            replace(self, rows=chosen, duplicates=0, rejected=(), brought_in=-(others.height + counted)),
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
        return self._keeping(pl.concat([alone, ranked.filter(~continues(key))]))

    def corrected(self, key: Sequence[str], *rank: pl.Expr | str) -> Self:
        """A changed value is a correction: the newest capture from the best (lowest) rank wins."""
        return self.keep_first(key, *rank, -pl.col("captured_at").dt.epoch())

    def revised(self, key: Sequence[str], values: Sequence[str]) -> Self:
        """A changed value is a new version, and the old one gets `superseded_at`.

        A repeat is no version. A value that changed under an unchanged stamp is public when it was captured.
        """
        stamp = [*key, "available_at"]
        alone, rivals = _split_by_rivalry(self.rows, key)
        seen = rivals.sort(*stamp, "captured_at", "raw_sha256", maintain_order=True)
        seen = seen.filter(~continues([*stamp, *values]))
        rewritten = continues(stamp) & (pl.col("captured_at") > pl.col("available_at"))
        own = stamped(pl.col("available_at"), pl.col("available_rule"))
        dated = seen.with_columns(either(rewritten, at_capture(), own))
        versions = dated.sort(*stamp, -pl.col("captured_at").dt.epoch(), "raw_sha256", maintain_order=True)
        versions = versions.filter(~continues(stamp)).filter(~continues([*key, *values]))
        return self._keeping(pl.concat([supersede(versions, key), alone], how="diagonal"))

    def _keeping(self, rows: pl.DataFrame) -> Self:
        return replace(self, rows=rows, duplicates=self.duplicates + self.rows.height - rows.height)


def supersede(versions: pl.DataFrame, key: Sequence[str]) -> pl.DataFrame:
    """Gives each version of a key the time at which the next one became public."""
    replaced = continues(key).shift(-1, fill_value=True)
    return versions.sort(*key, "available_at").with_columns(
        superseded_at=pl.when(replaced).then(pl.col("available_at").shift(-1))
    )


def _split_by_rivalry(rows: pl.DataFrame, key: Sequence[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Most keys occur once and need no sorting. A collision of hashes only sends a row the long way."""
    has_rival = rows.select(key).hash_rows().is_duplicated()
    return rows.filter(~has_rival), rows.filter(has_rival)
